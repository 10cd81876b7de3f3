"""The reducers and models as scikit-learn estimators, for any table of numbers.

They take NumPy arrays, DataFrames and SciPy sparse matrices. Their parameters are the settings that
docs/pipelines.md lists, and they compute in 32-bit floats.
"""

from typing import Any, Self

from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags

from wifix._stage import Classifier, Reducer, Regressor, Transformer

__all__ = [
    "Autoencoder",
    "Bayesian",
    "BoostingClassifier",
    "BoostingRegressor",
    "DnnClassifier",
    "DnnRegressor",
    "ElasticNet",
    "ForestClassifier",
    "ForestRegressor",
    "Imputer",
    "KnnClassifier",
    "KnnRegressor",
    "Lasso",
    "Lda",
    "MlpClassifier",
    "MlpRegressor",
    "Pca",
    "SvmClassifier",
    "SvmRegressor",
]


class Pca(Reducer):
    """Projects onto the axes of greatest variance. Columns are centred, and not scaled."""

    _type = "pca"


class Lda(Reducer):
    """Projects onto the axes that separate the classes best."""

    _type = "lda"

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit_labels(X, y)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class Autoencoder(Reducer):
    """Encoding layers, each trained to reconstruct the output of the one before."""

    _type = "autoencoder"


class Imputer(OneToOneFeatureMixin, Transformer):
    """Fills in each NaN, by a network that regresses each column on the others."""

    _type = "imputer"
    _takes_nan = True


class ForestClassifier(Classifier):
    """A random forest."""

    _type = "forest"


class BoostingClassifier(Classifier):
    """Gradient-boosted trees."""

    _type = "boosting"
    _in_pipeline = {"classify": True}


class KnnClassifier(Classifier):
    """The nearest rows vote, each by its inverse distance. Columns are not scaled."""

    _type = "knn"


class SvmClassifier(Classifier):
    """An SVM with an RBF kernel. Columns are not scaled, and probabilities not calibrated."""

    _type = "svm"


class MlpClassifier(Classifier):
    """A plain network of one hidden layer, on standardised columns."""

    _type = "mlp"


class DnnClassifier(Classifier):
    """A deep network, on standardised columns."""

    _type = "dnn"


class ForestRegressor(Regressor):
    """A random forest."""

    _type = "forest"
    _in_pipeline = None


class BoostingRegressor(Regressor):
    """Gradient-boosted trees."""

    _type = "boosting"


class KnnRegressor(Regressor):
    """The mean of the nearest rows, each by its inverse distance. Columns are not scaled."""

    _type = "knn"
    _in_pipeline = None


class SvmRegressor(Regressor):
    """An SVM with an RBF kernel. Columns are not scaled."""

    _type = "svm"
    _in_pipeline = None


class MlpRegressor(Regressor):
    """A plain network of one hidden layer, trained on the squared error."""

    _type = "mlp"
    _in_pipeline = None


class DnnRegressor(Regressor):
    """A deep network, trained on the distance to the targets."""

    _type = "dnn-regressor"


class Lasso(Regressor):
    """Least squares, with a penalty on the weights' absolute values."""

    _type = "lasso"


class ElasticNet(Regressor):
    """Least squares, with a penalty on the weights' absolute values and squares."""

    _type = "elastic-net"


class Bayesian(Regressor):
    """Ridge regression whose penalty is the one that makes the data likeliest."""

    _type = "bayesian"
