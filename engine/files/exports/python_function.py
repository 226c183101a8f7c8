"""A model as a Python function that needs only the standard library."""

import re
from pathlib import Path
from pprint import pformat

import numpy as np

from ...data.encoding import match_levels
from ...data.levels import ANSWERS, spelling_key
from ...data.numbers import missing_codes
from ...data.roles import Feature
from ...data.table import BOUND, MISSING_NUMBERS
from ...models.decision import verdicts
from ...stats.low_rank import require_entries
from ..atomic import write_text
from ..stored.model_file import SavedModel

# The model's names and numbers enter only as literals made by repr, never as code or comments.
_PROGRAM = '''\
"""Posterior probabilities from a model made with Covary ({origin}).

    posteriors({{"column name": value, ...}})  gives  {{"class name": probability, ...}}
    predict({{"column name": value, ...}})     gives  a class name, or MODEL["rejected"]

A value that is left out, None, NaN, empty or a word such as "NA" counts as missing. Give numbers
plainly, as 1973.27 or "<0.5": a cell such as "$1,973.27" raises ValueError. So does a row that
lacks one of the model's columns and has another in its place.
"""

import math
import re
import unicodedata

MODEL = {model}


def posteriors(row):
    row = _by_column(row)
    numbers = [_number(row.get(column["name"]), column) for column in MODEL["numeric"]]
    cells = [(i, *number) for i, number in enumerate(numbers) if number is not None]
    cells.sort(key=lambda cell: cell[2] != 0)
    scores = [_log(prior) for prior in MODEL["priors"]]
    for k, (mean, covariance) in enumerate(zip(MODEL["means"], MODEL["covariances"])):
        scores[k] += _log_density(cells, mean, covariance)
    for column in MODEL["discrete"]:
        for k, chance in enumerate(_log_chances(row.get(column["name"]), column)):
            scores[k] += chance
    if MODEL["noise"]:
        scores.append(_log_noise(row, cells))
    if max(scores) == -math.inf:  # Every class rules the row out.
        scores = [_log(prior) for prior in MODEL["priors"]]
    weights = [math.exp(score - max(scores)) for score in scores]
    found = dict.fromkeys(MODEL["classes"], 0.0)
    for name, weight in zip(MODEL["class of each component"], weights):
        found[name] += weight / sum(weights)
    return found


def predict(row):
    found = posteriors(row)
    if max(found.values()) < MODEL["reject under"]:
        return MODEL["rejected"]
    if MODEL["losses"]:  # By predicted class, and then by true class.
        risks = [sum(x * p for x, p in zip(row, found.values())) for row in MODEL["losses"]]
        return MODEL["classes"][risks.index(min(risks))]
    if len(found) == 2:
        negative, positive = MODEL["negative and positive"]
        return positive if found[positive] > MODEL["threshold"] else negative
    return max(found, key=found.get)


def _log(value):
    return math.log(value) if value > 0 else -math.inf


def _tidy(value, form):
    text = " ".join(unicodedata.normalize(form, str(value)).lstrip("\\ufeff").split())
    return re.sub("^'(?=[-+=@])", "", text)  # The guard against formulas in a scored file.


def _by_column(row):
    names = {{column["name"] for column in MODEL["numeric"] + MODEL["discrete"]}}
    cells = {{key if key in names else _tidy(key, "NFC"): value for key, value in row.items()}}
    absent, others = names - set(cells), set(cells) - names - {{MODEL["label"]}}
    if absent and others:
        raise ValueError(f"The row lacks {{sorted(absent)}}, and has {{sorted(others)}}.")
    return cells


def _level(value, column):
    if value is None or value != value:
        return None
    text, levels = _tidy(value, "NFKC"), column["levels"]
    if re.fullmatch(r"-?([0-9]+[.][0-9]+|[1-9][0-9]*|0)", text) and text not in levels:
        text = repr(float(text))
    return levels.get(text, column["any case"].get(text.casefold().removesuffix(".")))


def _number(value, column):
    """The value and 0, or the limit and the side that the value lies on. None for a gap."""
    if column["levels"]:
        return None if (level := _level(value, column)) is None else (level, 0)
    text = _tidy(value, "NFC").lower()
    if not text or text in MODEL["missing"]:
        return None
    plain = r"[-+]?(?:(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:e[-+]?[0-9]+)?|inf)"
    if re.fullmatch(plain, text):
        number, side = float(text), 0
        if number in column["codes"]:
            return None
        for end, beyond in ((column["floor"], -1), (column["ceiling"], 1)):
            if end is not None and beyond * (number - end) >= 0:
                number, side = end, beyond
    elif re.fullmatch(MODEL["limit"], text) and not column["reads limits"]:
        return None
    elif re.fullmatch(MODEL["limit"], text) and "," not in text:
        side, digits = 1 if text[0] in ">≥a" else -1, re.search(plain, text.replace("−", "-"))
        if not digits and not column["measured"]:
            raise ValueError(f"The limit of {{value!r}} in {{column['name']!r}} is not known.")
        number = float(digits[0]) if digits else column["measured"][side > 0]
    else:
        raise ValueError(f"{{value!r}} in {{column['name']!r}} is not a plain number.")
    if abs(number) > 1e100 or (column["transform"] == "log" and number <= 0):
        return None
    return {{"log": math.log, "asinh": math.asinh, None: float}}[column["transform"]](number), side


def _log_density(cells, mean, covariance):
    """Up to a constant. Each cell in turn is scored, and then narrows those after it."""
    centre = [mean[i] for i, _, _ in cells]
    spread = [[covariance[i][j] for j, _, _ in cells] for i, _, _ in cells]
    total = 0.0
    for at, (_, value, side) in enumerate(cells):
        deviation = math.sqrt(spread[at][at])
        z = (value - centre[at]) / deviation
        if side:
            log_tail = _log_tail(side * z)
            hazard = math.exp(-z * z / 2 - log_tail) / math.sqrt(2 * math.pi)
            total, shift, narrowing = total + log_tail, side * hazard, hazard * (hazard - side * z)
        else:
            total, shift, narrowing = total - math.log(deviation) - z * z / 2, z, 1.0
        gain = [entry / deviation for entry in spread[at]]
        for i in range(at + 1, len(cells)):
            centre[i] += gain[i] * shift
            for j in range(i, len(cells)):
                spread[i][j] -= gain[i] * gain[j] * min(max(narrowing, 0), 1)
    return total


def _log_noise(row, cells):
    """Uniform over the measured cells and the answers, with the constant of `_log_density`."""
    total, widths = _log(MODEL["noise"]["prior"]), MODEL["noise"]["widths"]
    total += sum(math.log(math.sqrt(2 * math.pi) / widths[i]) for i, _, side in cells if not side)
    for column in MODEL["discrete"]:
        if _level(row.get(column["name"]), column) is not None:
            total -= math.log(len(column["phi"][0]))
    return total


def _log_tail(z):
    """The log chance that a standard normal lies above z."""
    if z < 35:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    series = -1 / z**2 + 3 / z**4 - 15 / z**6
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi)) + math.log1p(series)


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


def write_python(path: Path, saved: SavedModel) -> None:
    model, gaussians, names = saved.model, saved.model.gaussians, saved.model.outcomes
    require_entries(gaussians.covariances, 2_000_000, "A Python function")
    noise = model.noise
    content = {
        "classes": list(names),
        "class of each component": [*(names[i] for i in model.classes), *names[len(model.names) :]],
        "negative and positive": [names[i] for i in saved.decision.order(names)]
        if len(names) == 2
        else None,
        "threshold": saved.decision.cut(names),
        "losses": saved.decision.matrix(names).T.tolist() if saved.decision.weighs(names) else None,
        "reject under": saved.decision.reject,
        "rejected": verdicts(names)[-1],
        "label": saved.label,
        "missing": list(MISSING_NUMBERS),
        "priors": gaussians.priors.tolist(),
        "noise": noise
        and {"prior": float(noise.prior), "widths": np.exp(noise.log_widths).tolist()},
        "limit": BOUND,
        "numeric": [
            {
                "name": f.name,
                "transform": f.transform,
                "codes": list(missing_codes(f)),
                "floor": f.floor,
                "ceiling": f.ceiling,
                "measured": f.measured,
                "reads limits": f.reads_limits,
                **_spellings(f),
            }
            for f in model.numeric
        ],
        "means": gaussians.means.tolist(),
        "covariances": np.asarray(gaussians.covariances).tolist(),
        "discrete": [
            {
                "name": c.feature.name,
                "kind": c.feature.kind,
                **_spellings(c.feature),
                "phi": c.phi.tolist(),
            }
            for c in model.discrete
        ],
    }
    literal = pformat(content, width=96, compact=True, sort_dicts=False)
    write_text(path, _PROGRAM.format(origin=saved.origin, model=literal))


def _spellings(feature: Feature) -> dict[str, dict[str, int]]:
    """The spellings that stand for each level: as they are, and whatever their case."""
    exact = {level: index for index, level in enumerate(feature.levels)}
    if feature.kind == "text":
        return {"levels": exact}
    numbers = (repr(float(level)) for level in exact if re.fullmatch(r"-?\d+(\.\d+)?", level))
    spellings = [*ANSWERS, *map(spelling_key, exact), *numbers]

    def matched(variants: list[str]) -> dict[str, int]:
        places = zip(spellings, match_levels(variants, feature.levels), strict=True)
        return {spelling: place for spelling, place in places if place >= 0}

    recased = matched([spelling.swapcase() for spelling in spellings])
    return {
        "levels": matched(spellings) | exact,
        "any case": {key: place for key, place in recased.items() if key.islower()},
    }
