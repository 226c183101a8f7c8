"""LDA, QDA and naive Bayes against scikit-learn."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline

from benchmarks.samples import as_dataset, labelled, messages
from benchmarks.timing import ours, seconds, versus
from engine import api
from engine.analysis.metrics import performance
from engine.analysis.scoring import read_for
from engine.analysis.validation import cross_validate, split
from engine.data.table import Table
from engine.kinds import KINDS
from engine.models.settings import FitOptions
from engine.models.sufficient_stats import class_stats
from engine.models.supervised import fit_stats

PEERS = {"lda": LinearDiscriminantAnalysis, "qda": QuadraticDiscriminantAnalysis, "nb": GaussianNB}


def _fit(data, kind):
    return fit_stats(class_stats(replace(data)), KINDS[kind], FitOptions()).model


def _validate(data):
    folds = split(data)
    return [performance(cross_validate(folds, KINDS[kind], FitOptions())) for kind in PEERS]


def _peer_validate(x, y):
    return [cross_val_score(peer(), x, y, cv=10) for peer in PEERS.values()]


def gaussian():
    for columns in (2, 10):
        x, y = labelled(1_000_000, columns, 3)
        data, size = as_dataset(x, y), f"1,000,000 × {columns}"
        for kind, make in PEERS.items():
            model, peer = _fit(data, kind), make().fit(x, y)
            assert np.allclose(model.posteriors(data)[0].T, peer.predict_proba(x), atol=1e-5)
            times = ours(partial(_fit, data, kind), 7), seconds(partial(peer.fit, x, y))
            yield versus(f"{KINDS[kind].title} fit, {size}", *times, 5)
            times = (
                ours(partial(model.posteriors, data), 7),
                seconds(partial(peer.predict_proba, x)),
            )
            yield versus(f"{KINDS[kind].title} posteriors, {size}", *times, 3)
    for rows, columns in ((1_000, 4), (1_000_000, 2), (1_000_000, 10)):
        x, y = labelled(rows, columns, 3)
        times = (
            ours(partial(_validate, as_dataset(x, y))),
            seconds(partial(_peer_validate, x, y), 1),
        )
        yield versus(f"Ten-fold validation of all three, {rows:,} × {columns}", *times, 10)


def text():
    texts, y = messages(200_000)
    table = Table.of("messages", {"text": texts, "label": [f"class {label}" for label in y]})

    def fresh():
        return replace(table, columns=tuple(map(replace, table.columns)))

    def fit():
        return api.fit(fresh(), "nb").model

    model = fit()
    peer = make_pipeline(CountVectorizer(binary=True), BernoulliNB())
    yield versus(
        "200,000 messages: text to fitted model", ours(fit), seconds(lambda: peer.fit(texts, y)), 2
    )
    assert np.allclose(model.posteriors(read_for(model, table))[0].T, peer.predict_proba(texts))
    own = ours(lambda: model.posteriors(read_for(model, fresh())))
    yield versus("200,000 messages: scoring", own, seconds(lambda: peer.predict_proba(texts)), 2)
