"""Blind rewriting, the reflective search and DSPy's GEPA, on three tasks with real models.

    python -m tests.bench.optimisers FOLDER --model smol@http://127.0.0.1:8080/v1 \
        --proposer granite@http://127.0.0.1:8081/v1

It needs `dspy`, which the project does not depend on. Each method gets the same training
examples, base prompt, checker and proposer, and its winner is scored on the same unseen examples.
FOLDER keeps the answers and the results, so a run that is stopped goes on where it was.
"""

import argparse
import json
import os
import subprocess
import sys
import urllib.request
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

from msgspec import to_builtins
from msgspec.structs import replace
from scipy import stats

from reflectlab.checks.grading import grade_reply
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.prompts import load_prompts
from reflectlab.patterns.script import Script
from reflectlab.reports.statistics import wilson
from reflectlab.tasks.lookup import find_tasks
from reflectlab.tasks.prompts.instructions import instructed
from reflectlab.tasks.prompts.splits import TRAINING, UNSEEN, sample, split_up
from reflectlab.tasks.task import make_task
from tests.loopback import Loopback, says

ANSWER_TOKENS, PROPOSAL_TOKENS = 32, 400
TRAIN, IN_BUDGET, TEST = 12, 8, 40
"""A budget has to pay for a test on IN_BUDGET examples. The table rests on TEST of them."""


def tickets(random):
    tasks = find_tasks([str(Path(__file__).parents[2] / "examples" / "tickets.csv")])
    return "Label this support ticket.", tasks


def trips(random):
    cities = ["Oslo", "Lima", "Rome", "Kyiv", "Cairo", "Porto", "Delhi", "Tokyo", "Paris", "Quito"]
    forms = [
        "{who} flies to {end} from {start}, changing in {via}.",
        "{who} leaves {start} for {end} by way of {via}.",
        "After a stop in {via}, {who} reaches {end} from {start}.",
        "{who} goes from {start} to {end} via {via}.",
        "{who} is bound for {end}, having left {start} and passed {via}.",
    ]
    tasks = []
    for n in range(60):
        start, via, end = random.sample(cities, 3)
        who = random.choice(["Ana", "Bo", "Igor", "Mei", "Sam"])
        prompt = forms[n % len(forms)].format(who=who, start=start, via=via, end=end)
        tasks.append(make_task(id=f"trip-{n}", prompt=prompt, kind="text", expected=end))
    return "Where does this trip end?", tasks


def orders(random):
    amounts = {"two": 2, "five": 5, "a dozen": 12, "a pair of": 2, "7": 7, "30": 30}
    items = ["lamp", "chair", "mug", "cable", "desk", "towel", "pen", "plate"]
    forms = [
        "Please send {amount} {item}s.",
        "We need {amount} {item}s by Friday.",
        "Could I get {amount} {item}s for room 14?",
        "Order 551: {amount} {item}s, thanks.",
    ]
    every = [(form, amount, item) for form in forms for amount in amounts for item in items]
    tasks = [
        make_task(
            id=f"order-{n}",
            prompt=form.format(amount=amount, item=item),
            kind="json",
            expected={"item": item, "count": amounts[amount]},
        )
        for n, (form, amount, item) in enumerate(random.sample(every, 60))
    ]
    return "Extract the item and the count from this order.", tasks


def split(tasks, seed):
    """Balanced over labels, by the optimiser's own rules."""
    training = sample([(it, TRAINING) for it in tasks], TRAIN, seed)
    rest = [(it, UNSEEN) for it in tasks if (it, TRAINING) not in training]
    test = sample(rest, TEST, seed)
    named = [replace(it, group=side) for it, side in [*training, *sample(test, IN_BUDGET, seed)]]
    return [it for it, _ in training], [it for it, _ in test], split_up(named, seed)


class Models:
    """Answers are at temperature 0, so each is asked for once and shared by the methods."""

    def __init__(self, folder, author, proposer):
        self.author, self.proposer = author.split("@"), proposer.split("@")
        self.path, self.asked = folder / "replies.jsonl", Counter()
        lines = self.path.read_text("utf-8").splitlines() if self.path.exists() else []
        self.known = dict(map(json.loads, lines))

    def reply(self, messages, temperature=0):
        (model, url), most = (
            (self.proposer, PROPOSAL_TOKENS) if temperature else (self.author, ANSWER_TOKENS)
        )
        body = {"model": model, "messages": messages, "temperature": temperature}
        body["max_tokens"] = most
        if temperature:
            # As with a fixed sampling seed, the same request in another run gets the same reply.
            self.asked[json.dumps(messages)] += 1
            body["seed"] = self.asked[json.dumps(messages)]
        if (key := json.dumps(body)) not in self.known:
            headers = {"Content-Type": "application/json"}
            request = urllib.request.Request(f"{url}/chat/completions", key.encode(), headers)
            with urllib.request.urlopen(request) as response:
                [choice] = json.load(response)["choices"]
            self.known[key] = choice["message"]["content"], choice["finish_reason"]
            with self.path.open("a", encoding="utf-8") as file:
                print(json.dumps([key, self.known[key]]), file=file)
        return self.known[key]

    def attempt(self, instruction, task):
        """The same request and the same checker as in a run."""
        task = instructed(task, instruction)
        asked = Script(task, load_prompts("en")).question().content
        text, finish = self.reply([{"role": "user", "content": asked}])
        if finish == "length":
            why = f"The reply reached its limit of {ANSWER_TOKENS} tokens unfinished."
            return text, Grade(Outcome.CUT_OFF, why)
        return text, grade_reply(task.check, text, prompt=task.prompt, lang="en")


def with_reflectlab(models, folder, base, placed, search, budget, seed):
    def relay(body):
        text, finish = models.reply(body["messages"], body["temperature"])
        return says(text, finish=finish)

    models.asked.clear()
    server = Loopback()
    server.script = [relay]
    rows = "".join(json.dumps(to_builtins(task)) + "\n" for task, _ in placed)
    (folder / "tasks.jsonl").write_text(rows, "utf-8")
    (folder / "start.txt").write_text(base, "utf-8")
    flags = f"--search {search} --budget {budget} --limit {len(placed)} --json "
    # The split is given, so only the reflective search has a use for a seed.
    flags += f"--seed {seed} " if search == "reflective" else ""
    flags += f"--concurrency 1 --max-tokens {ANSWER_TOKENS} --timeout 3000 --base-url {server.url}"
    command = "-m", "reflectlab", "optimize", "tasks.jsonl", "--prompt", "start.txt"
    env = os.environ | {"REFLECTLAB_HOME": str(folder / "home")}
    out = subprocess.check_output([sys.executable, *command, *flags.split()], cwd=folder, env=env)
    server.close()
    found = json.loads(out)
    text = found["prompts"][found["winners"]["check"]]["text"]
    # The calls of the unseen test are counted in full for all, though the base may win.
    searched = found["calls"] - sum(it["split"] == UNSEEN for it in found["results"])
    return text, searched + 2 * IN_BUDGET, found["cost"]["proposals"]["calls"]


def with_dspy(models, base, training, budget, seed):
    """Its own search and proposer, as they come. Its limit leaves the proposals uncounted."""
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    import dspy

    tasks, answers = {it.question: it for it in training}, []

    class AsInARun(dspy.Adapter):
        """DSPy's field markers would be another prompt, and too much for a small model."""

        def __call__(self, lm, lm_kwargs, signature, demos, inputs):
            answers.append(models.attempt(signature.instructions, tasks[inputs["question"]]))
            return [{"answer": answers[-1][0]}]

    def metric(gold, pred, trace=None, pred_name=None, pred_trace=None):
        check = tasks[gold.question].check
        grade = models.attempt(pred.instruction, tasks[gold.question])[1]
        feedback = f"{grade.detail} The {check.kind} check expects: {check.value}"
        return dspy.Prediction(score=grade.score, feedback=feedback)

    class Program(dspy.Module):
        def __init__(self):
            self.answer = dspy.Predict(dspy.Signature("question -> answer", base))

        def forward(self, question):
            answer = self.answer(question=question).answer
            return dspy.Prediction(answer=answer, instruction=self.answer.signature.instructions)

    model, url = models.proposer
    settings = {"temperature": 0.7, "max_tokens": PROPOSAL_TOKENS, "timeout": 3000, "cache": False}
    proposer = dspy.LM(f"openai/{model}", api_base=url, api_key="none", **settings)
    gepa = dspy.GEPA(
        metric,
        max_metric_calls=budget - 2 * IN_BUDGET,
        reflection_lm=proposer,
        num_threads=1,
        seed=seed,
    )
    examples = [dspy.Example(question=it).with_inputs("question") for it in tasks]
    dspy.configure(lm=proposer, adapter=AsInARun())
    best = gepa.compile(Program(), trainset=examples)
    proposals = len(proposer.history)
    return best.answer.signature.instructions, len(answers) + proposals + 2 * IN_BUDGET, proposals


def measure(args, folder, models, make, method):
    base, tasks = make(Random(args.seed))
    training, test, placed = split(tasks, args.seed)
    search, _, half = method.partition("/")
    if search == "base":
        text, calls, proposals = base, 0, 0
    elif search == "dspy":
        text, calls, proposals = with_dspy(models, base, training, args.budget, args.seed)
    else:
        budget = args.budget // int(half or 1)
        found = with_reflectlab(models, folder, base, placed, search, budget, args.seed)
        text, calls, proposals = found
    with ThreadPoolExecutor(2) as pool:
        grades = [it[1] for it in pool.map(partial(models.attempt, text), test)]
    return {
        "text": text,
        "calls": calls,
        "proposals": proposals,
        "cut_off": sum(it.outcome is Outcome.CUT_OFF for it in grades),
        "scores": [it.score for it in grades],
    }


def every_method(args, make):
    folder, found = args.folder / make.__name__, {}
    folder.mkdir(parents=True, exist_ok=True)
    models = Models(folder, args.model, args.proposer)
    for method in ("base", "reflective/2", "reflective", "rewrite", "dspy"):
        path = folder / f"{method.replace('/', '-')}-{args.budget}-{args.seed}.json"
        if not path.exists():
            path.write_text(json.dumps(measure(args, folder, models, make, method)), "utf-8")
        found[method] = json.loads(path.read_text("utf-8"))
    return found


def difference(ours, theirs):
    """The mean over paired examples, with a t interval. It leaves out the luck of the search."""
    gains = [a - b for a, b in zip(ours, theirs, strict=True)]
    reach = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    return f"{fmean(gains):+.2f} ({fmean(gains) - reach:+.2f} to {fmean(gains) + reach:+.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda it: Path(it).resolve())
    parser.add_argument("--model", required=True, metavar="MODEL@URL")
    parser.add_argument("--proposer", required=True, metavar="MODEL@URL")
    parser.add_argument("--budget", type=int, default=108)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    pooled, sets = {}, (tickets, trips, orders)
    # DSPy's settings are global, so each set has a process.
    with ProcessPoolExecutor(len(sets)) as pool:
        measured = list(pool.map(partial(every_method, args), sets))
    for make, by_method in zip(sets, measured, strict=True):
        for method, found in by_method.items():
            scores = found["scores"]
            pooled.setdefault(method, []).extend(scores)
            low, high = wilson(sum(scores), len(scores))
            print(
                f"{make.__name__:8} {method:13} {fmean(scores):.2f} ({low:.2f}–{high:.2f})",
                *(f"{found[it]:3} {it}" for it in ("calls", "proposals", "cut_off")),
                flush=True,
            )
    for method, scores in pooled.items():
        low, high = wilson(sum(scores), len(scores))
        print(f"{'all':8} {method:13} {fmean(scores):.2f} ({low:.2f}–{high:.2f})")
    for ours in ("reflective/2", "reflective"):
        for theirs in ("base", "rewrite", "dspy"):
            print(f"{ours} less {theirs}: {difference(pooled[ours], pooled[theirs])}")


if __name__ == "__main__":
    main()
