"""The kinds of model, in the order of the toolbar. Each has a module of its own."""

from ..models.kind import Kind
from ..models.model import Model
from .lda import LDA
from .mda import MDA
from .mixture import MIXTURE
from .naive_bayes import NAIVE_BAYES
from .normal import NORMAL
from .qda import QDA

KINDS = {kind.key: kind for kind in (NORMAL, LDA, QDA, NAIVE_BAYES, MDA, MIXTURE)}
CLASSIFIERS = tuple(kind for kind in KINDS.values() if kind.classifies)


def kind_of(model: Model) -> Kind:
    """The kind that classes with this model's family are, whichever is being fitted to them."""
    if model.owners is not None:
        return MDA
    if len(model.names) == 1:
        return NORMAL
    return next((kind for kind in CLASSIFIERS if kind.family == model.family), QDA)
