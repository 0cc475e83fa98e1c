"""How each frame of a recording adds to the words' scores."""

from hmmviz.applications.speech.recogniser import Recognition
from hmmviz.explain.formula import label, num, row, sub, var
from hmmviz.explain.numbers import logarithm
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Voice


def explain_frame(recognition: Recognition, t: int, word: str, state: object, say: Voice) -> Step:
    """The scores after frame t, of `word`, which is then in `state`, and of its strongest rival."""
    running = recognition.running_scores
    leaders = sorted(running, key=lambda each: -running[each][t])
    formulas = []
    for each in [word, *(other for other in leaders if other != word)][:2]:
        before, now = running[each][t - 1] if t else 0.0, running[each][t]
        heard = say.observed(label(f"1…{t + 1}"))
        formulas.append(
            row(
                row("log ", var("p"), "(", heard, "|", sub(say.theta, label(each)), ")"),
                "=",
                num(logarithm(before, 1), "earlier"),
                "−" if now < before else "+",
                num(logarithm(abs(now - before), 1), "emission"),
                "=",
                num(logarithm(now, 1), "result"),
            )
        )
    lead = logarithm(running[leaders[0]][t] - running[leaders[min(1, len(leaders) - 1)]][t], 1)
    truth, raced = recognition.recording.word, len(leaders) > 1
    if t < len(recognition.features) - 1:
        race = say("speech.race", leader=leaders[0], lead=lead) if raced else ""
        sentence = say.join(say("speech.frame", t=t + 1, word=word, state=state), race)
    else:
        verdict = "right" if truth == leaders[0] else "wrong" if truth in running else "untrained"
        sentence = say.join(
            say("speech.heard" if raced else "speech.only", word=leaders[0], lead=lead),
            "" if truth is None else say(f"speech.{verdict}", truth=truth),
        )
    return Step(sentence, tuple(formulas), note=say("speech.note"))
