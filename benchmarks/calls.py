"""Time every public call, view, control and command, on small and large inputs.

    python benchmarks/calls.py                   # everything
    python benchmarks/calls.py PATTERN ...       # only the sections that match, such as Forward or "read.*"
    python benchmarks/calls.py --beside COMMIT   # saving the ice-cream run, beside that commit's code

Times are ms of CPU, with one thread for BLAS. A section that takes under four seconds on an input runs again
on another of that size, and the shorter times count. Brackets mark a refusal. Nothing is timed while a public
function or a subject of a view has no section.
"""

import gc
import inspect
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property, partial
from pathlib import Path

import ipywidgets
import numpy as np
from threadpoolctl import threadpool_limits

import hmmviz as hv
from hmmviz import applications as apps
from hmmviz.datasets.reading import Upload
from hmmviz.drawing.view import view_of, views_of
from hmmviz.export.saving import SUFFIXES
from hmmviz.export.tables import write_posteriors
from hmmviz.practice.blanks import exercise_for
from hmmviz.view_table import VIEWS

ROOT = Path(__file__).resolve().parents[1]
SIZES = [(3, 10), (3, 10_000), (3, 100_000), (100, 300)]  # states × steps
BRIEF = {"max_iter": 5, "progress": False}
EDITS = {"entry": ["transition", 0, 0, "0.3"], "rename": ["states", 0, "Renamed"], "add": "states"}


class Problem:
    """Random inputs of one size. An application takes a stated share of the steps, to stay realistic."""

    def __init__(self, n, length, seed):
        self.n, self.length, self.rng = n, length, np.random.default_rng(seed)
        rng = self.rng
        self.symbols = self.drawn(hv.Categorical(rng.dirichlet(np.ones(4), n), list("ACGT")))
        self.numbers = self.drawn(hv.Gaussian(means=np.arange(n) * 2.0, variances=np.ones(n)))
        self.vectors = self.drawn(hv.Gaussian(means=rng.normal(0, 3, (n, 2)), variances=np.ones((n, 2))))
        self.model, self.y = self.symbols
        self.dna = "".join(self.y)
        self.pieces = [self.dna[t : t + 10] for t in range(0, length, 10)]
        self.ties = self.model.replace(transition=np.full((n, n), 1 / n), emission=np.full((n, 4), 0.25))
        numbers = rng.zipf(1.3, (length // 10, 10)) % length  # The vocabulary grows with the text.
        self.corpus = [[(f"w{k}", f"T{k % (n + 9)}") for k in row] for row in numbers.tolist()]
        self.words = [word for sentence in self.corpus[: 1 + length // 1000] for word, _ in sentence]
        self.rows = ["".join(row) for row in rng.choice(list("ACGT-"), (n + 9, 9 + length // 100))]
        self.plan = "\n".join(["." * (2 + n // 5)] * (2 + n // 5)).replace(".", "R", 1)

    def drawn(self, emission):
        start, *rows = self.rng.dirichlet(np.ones(self.n), self.n + 1)
        model = hv.HMM(start=start, transition=(np.eye(self.n) + rows) / 2, emission=emission)
        return model, list(hv.sample(model, self.length, seed=0).observations)

    @cached_property
    def tagger(self):
        return apps.Tagger.train(self.corpus)

    @cached_property
    def crf(self):
        return apps.CRF.train(self.corpus, apps.word_features, max_iter=5)

    @cached_property
    def profile(self):
        return apps.Profile.from_alignment(self.rows)

    @cached_property
    def said(self):
        return apps.synthetic_words(1 + self.length // 5000)

    def file(self, name, *lines):
        Path(name).write_text("\n".join(lines), "utf-8")
        return name

    @cached_property
    def table(self):
        return self.file("y.csv", "t,y", *(f"{t},{y:.4f}" for t, y in enumerate(self.numbers[1])))


def alignment(p):
    return p.profile.align(p.rows[0].replace("-", ""))


def fit(p, y, emission):
    return hv.baum_welch(hv.random_model(p.n, y, emission=emission, seed=0), y, **BRIEF)


# What can be shown, by its name in the table of views. A word after the name tells variants apart.
SUBJECTS = {
    "HMM": lambda p: p.model,
    "HMM words": lambda p: p.tagger.model,
    "Sample": lambda p: hv.sample(p.model, p.length, seed=0),
    "Path": lambda p: hv.score_path(*p.symbols, p.model.states[:1] * p.length),
    "Paths": lambda p: hv.paths(*p.symbols, k=5),
    "Paths many": lambda p: hv.paths(p.model, p.y[:12], k=p.length),
    "Forward": lambda p: hv.forward(*p.symbols),
    "Forward words": lambda p: hv.forward(p.tagger.model, p.words),
    "Particles": lambda p: hv.particle_filter(*p.symbols, seed=0),
    "Viterbi": lambda p: hv.viterbi(*p.symbols),
    "Beam": lambda p: hv.beam_search(*p.symbols, 2),
    "Backward": lambda p: hv.backward(*p.symbols),
    "Posterior": lambda p: hv.posterior(*p.symbols),
    "Run": lambda p: hv.baum_welch(*p.symbols, **BRIEF),
    "Run numbers": lambda p: hv.baum_welch(*p.numbers, **BRIEF),
    "Run vectors": lambda p: hv.baum_welch(*p.vectors, **BRIEF),
    "Run long": lambda p: hv.baum_welch(p.model, p.y[:30], max_iter=1 + p.length // 50, tol=None),
    "Run of many": lambda p: hv.baum_welch(p.model, *p.pieces, **BRIEF),
    "Run words": lambda p: hv.baum_welch(p.tagger.model, p.words, **BRIEF),
    "Restarts": lambda p: hv.restarts(p.n, p.y, n=3, **BRIEF),
    "Comparison": lambda p: hv.compare([2, p.n], p.y, n=2, **BRIEF),
    "Residuals": lambda p: hv.residuals(*p.numbers),
    "DwellTimes": lambda p: hv.dwell_times(*p.symbols),
    "Forecast": lambda p: hv.forecast(*p.symbols, p.length),
    "Exercise": lambda p: exercise_for(hv.forward(*p.symbols)),
    "Evidence": lambda p: hv.check("forward", lambda start, a, b, y: b[:, y].T * start).evidence,
    "Tagging": lambda p: p.tagger.tag(p.words),
    "Labelling": lambda p: p.crf.tag(p.words),
    "Gradient": lambda p: p.crf.gradient(p.corpus[:3]),
    "Guess": lambda p: p.tagger.guess("unheard"),
    "Vocabulary": lambda p: p.tagger.vocabulary,
    "Retraining": lambda p: p.tagger.retrain(p.corpus, 2),
    "Confusions": lambda p: p.tagger.evaluate(p.corpus),
    "Letters": lambda p: apps.learn_letters(p.dna, 1, max_iter=5),
    "Lattice": lambda p: apps.illustrative_converter().lattice("へんなじがでる" * (1 + p.length // 4000)),
    "Segmentation": lambda p: apps.segment(p.dna, apps.gc_model(), max_iter=5),
    "Maze": lambda p: apps.Maze(p.plan),
    "Trip": lambda p: apps.Maze(p.plan).wander(1 + p.length // 200),
    "Kalman": lambda p: apps.kalman_filter(p.numbers[1]),
    "Recognition": lambda p: apps.Recogniser.train(p.said, n_states=3).recognise(p.said[0]),
    "Profile": lambda p: p.profile,
    "Alignment": alignment,
    "GridExercise": lambda p: exercise_for(alignment(p)),
}
CALLS = {
    "log_likelihood": lambda p: hv.log_likelihood(*p.symbols),
    "smooth": lambda p: hv.smooth(p.model, *p.pieces),
    "decode": lambda p: hv.decode(p.model, *p.pieces),
    "residuals of many": lambda p: hv.residuals(p.numbers[0], *np.reshape(p.numbers[1], (-1, 10))),
    "sample_posterior": lambda p: hv.sample_posterior(*p.symbols, 10, seed=0),
    "paths that tie": lambda p: hv.paths(p.ties, p.y, k=5),
    "stationary": lambda p: hv.stationary(p.model),
    "disagreement": lambda p: hv.disagreement(p.model),
    "count": lambda p: hv.count(p.corpus),
    "viterbi_training": lambda p: hv.viterbi_training(*p.symbols, **BRIEF),
    "fit counts": lambda p: fit(p, np.abs(p.numbers[1]).astype(int), "poisson"),
    "fit mixtures": lambda p: fit(p, p.numbers[1], "mixture"),
    "fit with a stationary start": lambda p: hv.baum_welch(*p.symbols, stationary=True, **BRIEF),
    "random_model": lambda p: hv.random_model(p.n, p.numbers[1], emission="gaussian"),
    "criteria": lambda p: [score(*p.symbols) for score in (hv.aic, hv.bic, hv.held_out)],
    "match_states": lambda p: hv.match_states(p.model, p.model),
    "hmmlearn": lambda p: hv.from_hmmlearn(hv.to_hmmlearn(p.model)),
    "save and load": lambda p: hv.load(hv.save(p.model, "model.json")),
    "read text": lambda p: hv.read_sequences(p.file("y.txt", " ".join(p.y))),
    "read FASTA": lambda p: hv.read_sequences(p.file("y.fasta", ">y", p.dna)),
    "read CSV": lambda p: hv.read_sequences(p.table, "y"),
    "configure": lambda p: hv.configure(language="en"),
    "check_answer": lambda p: hv.check_answer(np.ones(p.length), np.zeros(p.length)),
    "questions": lambda p: [hv.answers("model"), hv.predict("ten-rainy-days")],
    "tokenize": lambda p: apps.tokenize("It isn't far. " * (p.length // 5)),
    "most_frequent_tag": lambda p: apps.most_frequent_tag(p.corpus, p.corpus),
    "trigram tagger": lambda p: apps.Tagger.train(p.corpus, order=2).tag(p.words),
    "word segmenter": lambda p: apps.WordSegmenter.train(
        each.replace("A", "A ").split() for each in p.pieces
    ),
    "profile scores": lambda p: p.profile.scores([row.replace("-", "") for row in p.rows]),
    "tag by beam": lambda p: p.tagger.evaluate(p.corpus[: 1 + p.length // 100], width=3),
    "speech features": lambda p: apps.left_to_right([apps.features(each) for each in p.said], 3),
}
# These are timed as parts of the calls above, or by benchmarks/applications.py on real text.
INDIRECT = "gc_shares character_tags character_features character_accuracy most_frequent_spelling"


def act(player, name, value):
    if error := player.answer({"kind": "act", "id": 0, "name": name, "value": value}).get("error"):
        raise ValueError(error)


def uses(player):
    """A value for each control that the player offers, and for the edits of its tables."""
    state = json.loads(player._state)
    for control in state["frames"][0]["controls"] + state["controls"]["before"] + state["controls"]["after"]:
        others = [key for key, _ in control["options"] if key != control["value"]]
        if control["kind"] not in ("jump", "audio") and not control["disabled"] and control["name"] != "view":
            yield control["name"], others[-1] if others else control["value"]
    yield from EDITS.items() if state["labels"] else ()


def subject_rows(make, p, timed):
    """Make a subject, and go through each of its views. A first frame includes what is computed lazily."""
    if (subject := timed("make", make, p)) is None:
        return
    timed("print", getattr(subject, "_repr_mimebundle_", subject.__repr__))
    timed("save .csv", hv.save, subject, "saved.csv")
    for name in views_of(subject):
        if (player := timed(f"{name}: show", hv.show, make(p), view=name)) is None:
            continue
        timed(f"{name}: still", player._stand_in)
        view, middle = player.view, len(player.view) // 2
        timed(f"{name}: jump", setattr, player, "step", middle)
        for control, value in dict(uses(player)).items():
            timed(f"{name}: {control}", act, hv.Player(view, middle), control, value)


def attribute_rows(make, p, timed):
    """Each public property, and each method that needs no argument. One may use what another has computed."""
    if (subject := timed("make", make, p)) is None:
        return
    for name, member in inspect.getmembers(type(subject)):
        if not name.startswith("_") and isinstance(member, property | cached_property):
            timed(name, getattr, subject, name)
        elif not name.startswith("_") and inspect.isfunction(member):
            wanted = list(inspect.signature(member).parameters.values())[1:]
            if all(each.default is not each.empty for each in wanted):
                timed(f"{name}()", member, subject)


def export_rows(make, p, timed):
    """Files that hold many steps are given the last four."""
    view = view_of(make(p))
    timed("plot", lambda: hv.plot(view)._repr_png_())
    timed("practise", hv.practise, view.subject)
    for suffix in SUFFIXES[:-2]:
        steps = None if suffix in (".svg", ".png") else slice(-4, None)
        timed(suffix, hv.save, view, f"saved{suffix}", steps=steps)


def workbook_rows(p, timed):
    timed("write", write_posteriors, "y.xlsx", hv.posterior(*p.symbols))
    timed("read", hv.read_sequences, "y.xlsx", "observation")


def workbench_rows(p, timed):
    bench = timed("open", hv.workbench, emission="gaussian", n_states=p.n)
    bench._settings[2].value = bench._settings[3].value = 2
    timed("upload", bench._form._receive, Upload(Path(p.table).read_bytes(), "y.csv"))
    bench._form._tabs.selected_index = 1
    timed("choose a column", bench._form.choose, "column", "y")
    timed("fit", bench.fit)
    timed("download", lambda: bench._fitted.file("states.csv"))


SECTIONS = {
    **{name: partial(subject_rows, make) for name, make in SUBJECTS.items()},
    **{f"parts of {name}": partial(attribute_rows, make) for name, make in SUBJECTS.items()},
    **{f"export {name}": partial(export_rows, SUBJECTS[name]) for name in ("Forward", "Posterior", "Run")},
    **{name: lambda p, timed, call=call: timed("call", call, p) for name, call in CALLS.items()},
    "workbook": workbook_rows,
    "workbench": workbench_rows,
}


def measured(section, size):
    """The shortest time of each of a section's rows, on inputs of one size."""
    times, refused = defaultdict(list), set()

    def timed(row, call, /, *arguments, **options):
        began = time.process_time()
        try:
            return call(*arguments, **options)
        except ValueError:
            refused.add(row)
        finally:
            times[row].append(1000 * (time.process_time() - began))

    for seed in range(2):
        if sum(map(sum, times.values())) < 4000:
            problem = Problem(*size, seed)
            gc.collect()
            gc.freeze()  # Otherwise a call pays for the collector's walk over inputs that it does not use.
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                section(problem, timed)
            ipywidgets.Widget.close_all()
            gc.unfreeze()
    return {row: f"({min(ms):.0f})" if row in refused else f"{min(ms):.0f}" for row, ms in times.items()}


def commands():
    """`worksheet` and `mark` are in benchmarks/homework.py, and `fetch` waits only for the network."""
    for folder in ("hmmviz", "notebooks"):  # The commands run from this copy, since some write to it.
        shutil.copytree(ROOT / folder, folder)
    Path("own").mkdir()
    shutil.copy("notebooks/01-model.ipynb", "own/lesson.ipynb")
    weather = "import hmmviz as hv; x = hv.forward(*hv.examples.weather())"
    yield "start import", "-c", "import hmmviz"
    yield "start forward", "-c", weather
    yield "start show", "-c", f"{weather}; hv.Player(x)._stand_in()"
    yield "start plot", "-c", f"{weather}; hv.plot(x)._repr_png_()"
    yield "start check", "-c", f"{weather}; hv.check('forward', lambda start, a, b, y: b[:, y].T * start)"
    yield "start check_answer", "-c", f"{weather}; hv.check_answer(0.3, 0.4)"
    yield "command --help", "-m", "hmmviz", "--help"
    yield "command lab", "-m", "hmmviz", "lab", "--copy-only"
    yield "command lab in Japanese", "-m", "hmmviz", "lab", "--copy-only", "--language", "ja"
    yield "command translate", "-m", "hmmviz", "translate"
    yield "command refresh", "-m", "hmmviz", "refresh", "own/lesson.ipynb", "--language", "en"
    yield "command site", "-m", "hmmviz", "site", "out", "--lessons", "own", "--steps-only"


def untimed():
    """The public functions and the subjects of views that this file does not mention."""
    public = {name: getattr(hv, name) for name in hv.__all__} | vars(apps)
    functions = {name for name, value in public.items() if inspect.isfunction(value)}
    mentioned = re.findall(r"\b(?:hv|apps)\.(\w+)", Path(__file__).read_text("utf-8"))
    return (functions - {*mentioned, *INDIRECT.split()}) | (VIEWS.keys() - SUBJECTS.keys())


def main(*patterns):
    if missing := untimed():
        sys.exit(f"Add a section for {', '.join(sorted(missing))}.")
    wanted = re.compile("|".join(patterns) or ".*").fullmatch
    print("| ms of CPU |", *(f"{n} × {length:,} |" for n, length in SIZES), "\n|---|" + "--:|" * len(SIZES))
    for name in filter(wanted, SECTIONS):
        columns = [measured(SECTIONS[name], size) for size in SIZES]
        for row in dict.fromkeys(row for column in columns for row in column):
            print(f"| {name}, {row} |", *(f"{column.get(row, '')} |" for column in columns), flush=True)
    for name, *arguments in commands():
        if wanted(name):
            before = sum(os.times()[2:4])
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            print(f"| {name}, in a new Python | {1000 * (sum(os.times()[2:4]) - before):.0f} |", flush=True)


def beside(commit):
    """Each save is the first of a new Python, so its time includes the imports that it needs."""
    archive = subprocess.check_output(["git", "archive", commit, "hmmviz"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall("old", filter="data")
    code = (
        "import hmmviz as hv, sys, time; run = hv.baum_welch(*hv.examples.ice_cream())\n"
        "began = time.perf_counter(); hv.save(run, sys.argv[1]); print(time.perf_counter() - began)"
    )

    def saving(suffix, source):
        variables = os.environ | {"PYTHONPATH": str(source)}
        return 1000 * float(
            subprocess.check_output([sys.executable, "-c", code, f"x{suffix}"], env=variables)
        )

    print(
        f"| The ice-cream run, best of 3: ms on the clock | {commit} | this code | ratio |\n|---|--:|--:|--:|"
    )
    for suffix in (".pdf", ".gif", ".html"):
        old, new = np.min([[saving(suffix, source) for source in ("old", ROOT)] for _ in range(3)], axis=0)
        print(f"| {suffix} | {old:.0f} | {new:.0f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        os.chdir(scratch)
        beside(sys.argv[2]) if sys.argv[1:2] == ["--beside"] else main(*sys.argv[1:])
