"""From sound to observations: one vector of numbers for every hundredth of a second."""

from dataclasses import replace

import numpy as np

from hmmviz.applications.speech import endpoints
from hmmviz.datasets import Recording

RATE = 8000
"""Samples a second. Other recordings are resampled to this, the rate of a telephone."""
FRAME, HOP = 0.025, 0.010
"""Each observation describes FRAME seconds of sound, and the next starts HOP seconds later."""
LOWEST_HZ, HIGHEST_HZ = 20, 3800
"""The lowest and highest frequency that the features cover."""


def features(recording: Recording) -> np.ndarray:
    """A T×26 table: 13 MFCCs, which outline the spectrum, and how fast each is changing.

    The first is the frame's loudness, relative to the loudest. Silence and noise at either end are left out.
    """
    return spoken_features(recording)[0]


def spoken_features(recording: Recording) -> tuple[np.ndarray, slice]:
    """The features, and which of the recording's frames they describe."""
    import kaldi_native_fbank as kaldi
    from scipy.fft import dct

    loudness, spectrum = _frames(recording, bands=23)
    spoken = endpoints.spoken(loudness, spectrum)
    # The MFCCs are the slowest cosines across the bands, weighted as in Kaldi to be of similar sizes.
    mfcc = dct(spectrum[spoken], norm="ortho")[:, :13] * (1 + 11 * np.sin(np.pi * np.arange(13) / 22))
    mfcc[:, 0] = loudness[spoken] - loudness[spoken].max()
    deltas = kaldi.DeltaOptions(order=1, window=3)
    return kaldi.compute_deltas(deltas, mfcc.astype(np.float32)).astype(float), spoken


def spectrogram(recording: Recording, bands: int = 48) -> np.ndarray:
    """The log energy of each frame (rows) in bands of frequency (columns), evenly spaced in mels."""
    return _frames(recording, bands)[1]


def mel_position(hertz: float) -> float:
    """How far up the spectrogram a frequency lies, from 0 to 1."""
    low, mel, high = np.log1p(np.array([LOWEST_HZ, hertz, HIGHEST_HZ]) / 700)
    return float((mel - low) / (high - low))


def resampled(recording: Recording) -> Recording:
    """The recording at `RATE`, and just short of full volume."""
    samples = np.asarray(recording.samples, float)
    if recording.rate != RATE:
        from scipy.signal import resample_poly

        samples = resample_poly(samples, RATE, recording.rate)
    return replace(recording, samples=0.9 * samples / np.abs(samples).max(), rate=RATE)


def _frames(recording: Recording, bands: int) -> tuple[np.ndarray, np.ndarray]:
    """The log energy of each frame, in total and in each band."""
    import kaldi_native_fbank as kaldi

    name, samples = recording.name or "The recording", np.asarray(recording.samples, float)
    if samples.ndim != 1 or not np.isfinite(samples).all():
        raise ValueError(f"{name} must be one channel of finite numbers.")
    if recording.seconds < FRAME or np.ptp(samples) == 0:
        raise ValueError(f"{name} holds no sound.")
    samples = resampled(recording).samples
    options = kaldi.FbankOptions()
    options.use_energy = True
    frame, mel = options.frame_opts, options.mel_opts
    frame.samp_freq, frame.frame_length_ms, frame.frame_shift_ms = RATE, 1000 * FRAME, 1000 * HOP
    frame.dither = 0  # random noise would make two runs differ
    mel.num_bins, mel.low_freq, mel.high_freq = bands, LOWEST_HZ, HIGHEST_HZ
    stream = kaldi.OnlineFbank(options)
    stream.accept_waveform(RATE, (samples * 2**15).tolist())
    stream.input_finished()
    table = np.array([stream.get_frame(t) for t in range(stream.num_frames_ready)])
    return table[:, 0], table[:, 1:]


# The two lowest resonances of the mouth for each vowel, in Hz.
_VOWELS = {"a": (750, 1200), "i": (290, 2300), "u": (320, 800)}


def synthetic_words(takes: int = 10, seed: int = 0) -> list[Recording]:
    """Two made-up words that need no download. They differ only in the order of their vowels."""
    random = np.random.default_rng(seed)
    return [
        Recording(_say(word, random), RATE, f"{word}_robot_{take}", word, "robot", take)
        for word in ("aiua", "auia")
        for take in range(takes)
    ]


def _say(word: str, random: np.random.Generator) -> np.ndarray:
    """A buzz whose harmonics are loud near the resonances, which glide from vowel to vowel."""
    lengths = random.uniform(0.12, 0.28, len(word))
    ends = np.cumsum(lengths)
    time = np.arange(int(ends[-1] * RATE)) / RATE
    holds = np.column_stack([ends - lengths + 0.02, ends - 0.02]).ravel()
    targets = np.repeat([_VOWELS[vowel] for vowel in word], 2, axis=0) * random.uniform(0.92, 1.08)
    pitch = random.uniform(100, 150)
    harmonics = np.arange(pitch, HIGHEST_HZ, pitch)[:, None]
    loudness = sum(1 / (1 + ((harmonics - np.interp(time, holds, hz)) / 90) ** 2) for hz in targets.T)
    sound = (loudness * np.sin(2 * np.pi * harmonics * time)).sum(axis=0) + random.normal(0, 0.02, len(time))
    fade = np.minimum(1, np.minimum(time, time[-1] - time) / 0.02)
    return 0.5 * fade * sound / np.abs(sound).max()
