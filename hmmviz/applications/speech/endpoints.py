"""Endpoint detection: where in a recording the speech begins and ends.

Levels are natural logs of energy, so 1 is 4.3 dB. Lengths are in frames, of which 100 make a second.
"""

import numpy as np

QUIET = 9.0
"""A frame this far below the voice is silent in any room."""
CLICK = 4
"""A sound that touches no more frames than this is a click."""
GAP = 10
"""The longest silence inside one sound, such as that before the k of "six"."""
PAUSE, STEADY, SOFT = 25, 1.2, 2.0
"""A pause lasts at least PAUSE frames, varies by less than STEADY, and is at least SOFT below the voice."""
ALIKE = 0.8
"""A pause may also vary more, if its bands stay within this much of the noise's shape."""
DRIFT = 2.0
"""How far the noise may rise above its usual level. A steady sound that is louder is a held consonant."""
MARGIN = 0.5
"""How far speech stands above the noise around it."""
SHARE = 0.5
"""A separate sound counts as speech if it has this share of the main sound's summed level."""


def spoken(loudness: np.ndarray, spectrum: np.ndarray) -> slice:
    """The frames from the first sound of speech to the last. `spectrum` has each one's level by band."""
    smooth = _without_clicks(loudness)
    height = loudness - (smooth.max() - QUIET)
    # Digital zeros and the ends of a fade say nothing about the room, so only audible frames are searched.
    audible = np.flatnonzero(height > -1)
    voiced = np.flatnonzero(smooth > smooth.max() - SOFT)
    outside = (audible < voiced[0]) | (audible > voiced[-1])
    if outside.sum() >= PAUSE:
        height[audible] = np.minimum(
            height[audible], _above_noise(loudness[audible], spectrum[audible], outside)
        )

    lasting = _without_clicks(height)
    sounding = np.flatnonzero((height > 0) & (lasting > 0))
    if not len(sounding):
        return slice(0, len(loudness))
    sounds = np.split(sounding, np.flatnonzero(np.diff(sounding) > GAP + 1) + 1)
    weights = np.array([lasting[sound].sum() for sound in sounds])
    first, last = np.flatnonzero(weights >= SHARE * weights.max())[[0, -1]]
    return slice(int(sounds[first][0]), int(sounds[last][-1]) + 1)


def _above_noise(loudness: np.ndarray, spectrum: np.ndarray, outside: np.ndarray) -> np.ndarray | float:
    """How far each frame clears the noise, as measured in the pauses among the frames `outside` the voice."""
    # Each band is taken relative to its own noise, so that hum or rumble counts for no more than hiss.
    bands = spectrum - np.median(spectrum[outside], axis=0)
    level = np.log(np.exp(bands).mean(axis=1))
    # The windows wrap around, so that two short pauses at the ends make one that is long enough.
    steady = np.ptp(_windows(_without_clicks(level), PAUSE), axis=1) < STEADY
    # Noise that fades or swells keeps the shape of its spectrum, so all its bands change alike.
    alike = _windows(_without_clicks(bands.std(axis=1)), PAUSE).max(axis=1) < ALIKE
    pauses = np.flatnonzero((steady | alike) & outside)
    if not len(pauses):
        return np.inf
    # Speech must clear the noise band by band, and also as a whole: a sound under the hum cannot be used.
    return np.minimum(_above(level, pauses), _above(loudness, pauses)) - MARGIN


def _above(levels: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """How far each level lies above the noise, interpolated between the pauses on either side."""
    noise = np.median(_windows(levels, PAUSE)[pauses], axis=1)
    usual = noise < np.median(noise) + DRIFT
    return levels - np.interp(np.arange(len(levels)), pauses[usual], noise[usual])


def _without_clicks(levels: np.ndarray) -> np.ndarray:
    """A running median, which removes a short peak and leaves the edges of a long one where they are."""
    padded = np.full(len(levels) + 2 * CLICK, levels.min())
    padded[CLICK:-CLICK] = levels
    return np.sort(_windows(padded, 2 * CLICK + 1)[CLICK:-CLICK])[:, CLICK]


def _windows(levels: np.ndarray, width: int) -> np.ndarray:
    """A row for each frame, of the `width` levels around it. They wrap around the ends."""
    return levels.take(np.arange(len(levels))[:, None] + np.arange(width) - width // 2, mode="wrap")
