# The defaults are those of the Rust crates. `help(ForestClassifier)` shows them.
from collections.abc import Sequence
from typing import Any

from wifix._convert import Array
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
    components_: Array
    explained_variance_ratio_: Array
    def __init__(self, *, components: int = ...) -> None: ...

class Lda(Reducer):
    components_: Array
    explained_variance_ratio_: Array
    def __init__(
        self,
        *,
        components: int = ...,
        variance: float = ...,
        groups: int = ...,
        shrinkage: float = ...,
    ) -> None: ...

class Autoencoder(Reducer):
    def __init__(
        self,
        *,
        layers: Sequence[int] = ...,
        activation: str = ...,
        epochs: int = ...,
        batch: int = ...,
        learning_rate: float = ...,
        input_dropout: float | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class Imputer(Transformer):
    def __init__(
        self,
        *,
        layers: Sequence[int] = ...,
        epochs: int = ...,
        batch: int = ...,
        learning_rate: float = ...,
        expected_above: float = ...,
        seed: int | None = ...,
    ) -> None: ...

class ForestClassifier(Classifier):
    set_score_request: Any
    def __init__(
        self,
        *,
        trees: int = ...,
        columns_tried: int | None = ...,
        max_depth: int | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class BoostingClassifier(Classifier):
    set_score_request: Any
    def __init__(
        self,
        *,
        trees: int = ...,
        max_depth: int = ...,
        learning_rate: float = ...,
        subsample: float = ...,
        min_leaf: int | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class KnnClassifier(Classifier):
    set_score_request: Any
    def __init__(self, *, k: int = ..., metric: str = ...) -> None: ...

class SvmClassifier(Classifier):
    set_score_request: Any
    def __init__(
        self,
        *,
        c: float = ...,
        gamma: float | None = ...,
        epsilon: float = ...,
        max_rows: int | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class MlpClassifier(Classifier):
    set_score_request: Any
    def __init__(
        self,
        *,
        layers: Sequence[int] = ...,
        learning_rate: float = ...,
        epochs: int = ...,
        weight_decay: float | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class DnnClassifier(Classifier):
    set_score_request: Any
    def __init__(
        self,
        *,
        layers: Sequence[int] = ...,
        activation: str = ...,
        output: str = ...,
        optimiser: str = ...,
        learning_rate: float = ...,
        epochs: int = ...,
        batch: int = ...,
        input_dropout: float | None = ...,
        weight_decay: float | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class ForestRegressor(Regressor):
    set_score_request: Any
    def __init__(
        self,
        *,
        trees: int = ...,
        columns_tried: int | None = ...,
        max_depth: int | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class BoostingRegressor(Regressor):
    set_score_request: Any
    def __init__(
        self,
        *,
        trees: int = ...,
        max_depth: int = ...,
        learning_rate: float = ...,
        subsample: float = ...,
        min_leaf: int | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class KnnRegressor(Regressor):
    set_score_request: Any
    def __init__(self, *, k: int = ..., metric: str = ...) -> None: ...

class SvmRegressor(Regressor):
    set_score_request: Any
    def __init__(
        self,
        *,
        c: float = ...,
        gamma: float | None = ...,
        epsilon: float = ...,
        max_rows: int | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class MlpRegressor(Regressor):
    set_score_request: Any
    def __init__(
        self,
        *,
        layers: Sequence[int] = ...,
        learning_rate: float = ...,
        epochs: int = ...,
        weight_decay: float | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class DnnRegressor(Regressor):
    set_score_request: Any
    def __init__(
        self,
        *,
        layers: Sequence[int] = ...,
        activation: str = ...,
        learning_rate: float = ...,
        epochs: int = ...,
        batch: int = ...,
        input_noise: float | None = ...,
        seed: int | None = ...,
    ) -> None: ...

class Lasso(Regressor):
    set_score_request: Any
    coef_: Array
    intercept_: Array | float
    def __init__(self, *, penalty: float = ...) -> None: ...

class ElasticNet(Regressor):
    set_score_request: Any
    coef_: Array
    intercept_: Array | float
    def __init__(self, *, penalty: float = ..., l1_ratio: float = ...) -> None: ...

class Bayesian(Regressor):
    set_score_request: Any
    coef_: Array
    intercept_: Array | float
    def __init__(self) -> None: ...
