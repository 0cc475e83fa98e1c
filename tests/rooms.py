"""Recordings as they come out of ordinary rooms, for the tests and the benchmark of silence trimming."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

ROOMS = {
    "steady noise": {},
    "loud noise": {"under": 20},
    "very loud noise": {"under": 12},
    "faint noise": {"under": 39},
    "short pauses": {"pauses": (0.2, 0.2)},
    "very short pauses": {"pauses": (0.1, 0.1)},
    "long pauses": {"pauses": (4, 2)},
    "one pause": {"pauses": (0, 1)},
    "drift of 2 dB": {"drift": 2},
    "drift of 6 dB": {"drift": 6},
    "flutter of 2 dB": {"drift": 2, "period": 0.5},
    "leading zeros": {"zeros": 0.4},
    "long zeros": {"zeros": 3, "pauses": (0.3, 0.3)},
    "clicks": {"clicks": 3},
    "clicks in silence": {"clicks": 3, "under": 60},
    "hum": {"hum": 15, "under": 40},
    "rumble": {"rumble": 20, "under": 40},
    "fades": {"fade": 0.6},
    "whole pauses fade": {"fade": 0.5, "pauses": (0.5, 0.5)},
    "thumps": {"clicks": 1, "rings": 0.1},
    "all at once": {"drift": 2, "zeros": 0.4, "clicks": 3, "hum": 25, "rumble": 30, "fade": 0.3},
}


def in_a_room(
    recording,
    pauses=(1, 1),
    under=30,
    drift=0,
    period=3,
    zeros=0,
    clicks=0,
    rings=0.02,
    hum=np.inf,
    rumble=np.inf,
    fade=0,
):
    """The recording between two pauses, and the time at which it starts. Times are in seconds.

    White noise, mains `hum` and `rumble` are so many dB `under` the loudest 25 ms, and swell and sink by
    `drift` dB either way about once a `period`. Each pause has `clicks`, up to twice as high as the word,
    of which the first is at the very end of the recording. Each `rings` for so long.
    """
    rate, random = recording.rate, np.random.default_rng(list(recording.name.encode()))
    before, after = (round(rate * pause) for pause in pauses)
    samples = np.pad(recording.samples.astype(float), (before, after))
    n, time = len(samples), np.arange(len(samples)) / rate
    loudest = np.sqrt(np.convolve(recording.samples**2, np.full(rate // 40, 40 / rate)).max())

    mains = 2 * np.pi * random.choice([50, 60]) * time
    sounds = [
        (random.normal(size=n), under),
        (sum(np.sin(k * mains + k) / k for k in range(1, 6)), hum),
        (lfilter([1], [1, -0.98], random.normal(size=n)), rumble),
    ]
    noise = sum(sound / sound.std() * 10 ** (-level / 20) for sound, level in sounds)
    swell = drift * np.sin(2 * np.pi * (time / period * random.uniform(0.5, 1.5) + random.random()))
    samples += loudest * noise * 10 ** (swell / 20)

    ring = np.abs(recording.samples).max() * np.exp(-np.linspace(0, 6, round(rate * rings)))
    for click in range(clicks):
        gaps = random.uniform(0.1, 0.9, 2) * (before, after) if click else (before, after - len(ring))
        for at in (int(before - gaps[0]), int(n - after + gaps[1])):
            samples[at : at + len(ring)] += random.uniform(0.2, 2) * ring * random.uniform(-1, 1, len(ring))
    if fade:
        samples *= np.minimum(1, np.minimum(time, time[-1] - time) / fade)
    return replace(recording, samples=np.pad(samples, (round(rate * zeros), 0))), zeros + pauses[0]
