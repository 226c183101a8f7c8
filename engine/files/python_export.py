"""A model as a Python function that needs only the standard library."""

import re
from pprint import pformat

from engine.data.dataset import match_levels
from engine.data.levels import ANSWERS, spelling_key
from engine.data.roles import Feature
from engine.files.model_file import Saved

# The model's names and numbers enter only as literals made by repr, never as code or comments.
_PROGRAM = '''\
"""Posterior probabilities from a model made with Covary ({origin}).

    posteriors({{"column name": value, ...}})  gives  {{"class name": probability, ...}}
    predict({{"column name": value, ...}})     gives  a class name

A value that is absent, None, NaN or not understood counts as missing.
"""

import math
import unicodedata

MODEL = {model}


def posteriors(row):
    numbers = [_number(row.get(column["name"]), column) for column in MODEL["numeric"]]
    cells = [(i, value) for i, value in enumerate(numbers) if value is not None]
    scores = [_log(prior) for prior in MODEL["priors"]]
    for k, (mean, covariance) in enumerate(zip(MODEL["means"], MODEL["covariances"])):
        scores[k] += _log_density(cells, mean, covariance)
    for column in MODEL["discrete"]:
        for k, chance in enumerate(_log_chances(row.get(column["name"]), column)):
            scores[k] += chance
    if max(scores) == -math.inf:  # Every class rules the row out.
        scores = [_log(prior) for prior in MODEL["priors"]]
    weights = [math.exp(score - max(scores)) for score in scores]
    return {{name: weight / sum(weights) for name, weight in zip(MODEL["classes"], weights)}}


def predict(row):
    found, names = posteriors(row), MODEL["classes"]
    if len(names) == 2:
        return names[found[names[1]] > MODEL["threshold"]]
    return max(found, key=found.get)


def _log(value):
    return math.log(value) if value > 0 else -math.inf


def _level(value, column):
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    spellings = (text, text.casefold(), text.casefold().rstrip("."), _plain(text))
    found = [column["levels"][s] for s in spellings if s in column["levels"]]
    return found[0] if found and value is not None and value == value else None


def _plain(text):
    try:
        return repr(float(text)).removesuffix(".0")
    except ValueError:
        return text


def _number(value, column):
    if column["levels"]:
        return _level(value, column)
    transform = {{"log": math.log, "asinh": math.asinh, None: float}}[column["transform"]]
    try:
        number = transform(float(value))
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


def _log_density(cells, mean, covariance):
    """Up to a constant, through the Cholesky factor of the columns that are present."""
    root, white, total = [], [], 0.0
    for i, value in cells:
        line = []
        for (j, _), above in zip(cells, root):
            line.append((covariance[i][j] - sum(a * b for a, b in zip(line, above))) / above[-1])
        line.append(math.sqrt(covariance[i][i] - sum(a * a for a in line)))
        white.append((value - mean[i] - sum(a * b for a, b in zip(line, white))) / line[-1])
        root.append(line)
        total -= math.log(line[-1]) + white[-1] ** 2 / 2
    return total


def _log_chances(value, column):
    if column["kind"] != "text":
        level = _level(value, column)
        return [] if level is None else [_log(phi[level]) for phi in column["phi"]]
    if value is None or value != value or str(value).strip() in ("", "?", "NA"):
        return []
    present = {{column["levels"].get(word) for word in _words(str(value))}}
    return [
        sum(_log(p if i in present else 1 - p) for i, p in enumerate(phi)) for phi in column["phi"]
    ]


def _words(text):
    def spaced(char):
        name, category = unicodedata.name(char, ""), unicodedata.category(char)
        if name.startswith(("CJK ", "HIRAGANA", "KATAKANA LETTER", "IDEOGRAPHIC ITERATION")):
            return f" {{char}} "
        in_word = category[0] in "LM" or category in ("Nd", "Nl", "Pc") or char in "\\u200c\\u200d"
        return char if in_word else " "

    return "".join(map(spaced, unicodedata.normalize("NFKC", text).lower())).split()
'''


def to_python(saved: Saved) -> str:
    model, gaussians = saved.model, saved.model.gaussians
    content = {
        "classes": list(model.names),
        "threshold": saved.threshold,
        "priors": gaussians.priors.tolist(),
        "numeric": [
            {"name": f.name, "transform": f.transform, "levels": _levels(f)} for f in model.numeric
        ],
        "means": gaussians.means.tolist(),
        "covariances": gaussians.covariances.tolist(),
        "discrete": [
            {
                "name": c.feature.name,
                "kind": c.feature.kind,
                "levels": _levels(c.feature),
                "phi": c.phi.tolist(),
            }
            for c in model.discrete
        ],
    }
    return _PROGRAM.format(
        origin=saved.origin, model=pformat(content, width=96, compact=True, sort_dicts=False)
    )


def _levels(feature: Feature) -> dict[str, int]:
    """Each spelling that stands for a level, with the level's place."""
    exact = {level: index for index, level in enumerate(feature.levels)}
    if feature.kind == "text":
        return exact
    plain = (
        repr(float(level)).removesuffix(".0")
        for level in exact
        if re.fullmatch(r"-?\d+\.\d+", level)
    )
    spellings = [*ANSWERS, *map(spelling_key, exact), *plain]
    places = zip(spellings, match_levels(spellings, feature.levels), strict=True)
    return {spelling: place for spelling, place in places if place >= 0} | exact
