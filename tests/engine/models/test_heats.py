"""Families in one batch run as they do alone."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.samples import as_dataset
from engine.kinds.mixture import MIXTURE
from engine.models.arena import Arena
from engine.models.em import run_em
from engine.models.heats import Heat, run_heats
from engine.models.mixture_data import prepare
from engine.models.search import ROUGH
from engine.models.starts import seeded, usable
from engine.stats.families import FAMILIES
from engine.stats.family_batch import FamilyBatch
from tests.helpers import random_gaussians, random_rows


@pytest.mark.parametrize("has_previous", [False, True])
def test_each_model_gets_the_m_step_of_its_own_family(has_previous, random):
    members = tuple(FAMILIES[index % 14] for index in random.permutation(28))
    roots, sizes = random.normal(size=(2, 28, 3, 4, 9)), random.uniform(5, 50, (28, 3))
    scatter, earlier = roots @ roots.mT
    previous = [f.maximise(s, n) for f, s, n in zip(members, earlier, sizes, strict=True)]
    previous = previous if has_previous else [None] * 28
    alone = [f.maximise(*own) for f, *own in zip(members, scatter, sizes, previous, strict=True)]
    before = np.array(previous) if has_previous else None
    assert_allclose(FamilyBatch(members).maximise(scatter, sizes, before), alone, atol=1e-12)


@pytest.mark.parametrize("case", ["plain", "gaps", "noise"])
def test_each_family_ends_where_it_does_alone_after_its_own_cycles(case, random):
    x = random_rows(random, random_gaussians(random, 2, 3, spread=3), 90)[0]
    x[::9, 1] = np.nan if case == "gaps" else x[::9, 1]
    arena = Arena(prepare(as_dataset(x), "diagonal", MIXTURE, "standard", case == "noise"), 0)
    sketches = seeded(arena.loosest, 4, 3, random)
    heats = {f: Heat(arena.problem(f), sketches, 1 + i % 3) for i, f in enumerate(FAMILIES)}
    together = run_heats(heats, from_sketches=True)
    for family, heat in heats.items():
        alone = run_em(heat.problem, usable(heat.problem, sketches), heat.cycles, ROUGH).ranked()
        assert_allclose(together[family].log_likelihoods, alone.log_likelihoods, rtol=1e-7)
        assert together[family].collapsed.tolist() == alone.collapsed.tolist()
        assert family.admits(together[family].gaussians[0])
