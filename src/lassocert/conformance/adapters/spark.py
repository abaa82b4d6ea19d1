"""Spark ML's LinearRegression, in local mode. It signals trouble in its log, or by using every iteration."""

from __future__ import annotations

import json
import os
import re
import shutil
from typing import Any
from uuid import uuid4

from pyspark.ml.functions import array_to_vector
from pyspark.ml.regression import LinearRegression
from pyspark.sql import SparkSession
from pyspark.sql.functions import col

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare
from lassocert.support.extras import MissingExtra

DEFAULT_TOL, DEFAULT_MAX_ITER, TIGHT_MAX_ITER = 1e-6, 100, 1000
# Rows sent as JSON lose no bits, and Spark needs no Python worker to read them.
_READ_ROWS = "SELECT inline(from_json(:rows, 'array<struct<x:array<double>,label:double,weight:double>>'))"
_RUN_ID = re.compile(r"\[[0-9a-f]{8}\] ")
_LOOPBACK = "127.0.0.1"
_SETTINGS: dict[str, Any] = {
    "spark.driver.bindAddress": _LOOPBACK,
    "spark.driver.host": _LOOPBACK,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.codegen.wholeStage": "false",  # Compiling a plan takes longer than running it on a few rows.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # For short jobs.
}


def normal() -> Solver:
    """The default route, which goes through the normal equations up to 4,096 features."""
    return _by("auto", "spark")


def lbfgs() -> Solver:
    return _by("l-bfgs", "spark-lbfgs")


def session() -> Any:
    """The running session, or a new one that listens on this machine only."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise MissingExtra("Spark needs Java, which is neither on the PATH nor in JAVA_HOME")
    os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
    active = SparkSession.getActiveSession()
    return active or SparkSession.builder.master("local[1]").config(map=_SETTINGS).getOrCreate()


def _log_of_training(spark: Any) -> Any:
    """A Java buffer that collects the warnings of Spark ML and of its optimiser."""
    log4j, writer = spark._jvm.org.apache.logging.log4j, spark._jvm.java.io.StringWriter()
    layout = log4j.core.layout.PatternLayout.newBuilder().withPattern("%m%n%ex{0}").build()
    appender = log4j.core.appender.WriterAppender.createAppender(
        layout, None, writer, str(uuid4()), False, True
    )
    appender.start()
    for name in ("org.apache.spark.ml", "breeze.optimize"):
        log4j.core.config.Configurator.setLevel(name, "WARN")
        log4j.LogManager.getLogger(name).addAppender(appender)
    return writer.getBuffer()


def _by(route: str, name: str) -> Solver:
    spark = session()
    log = _log_of_training(spark)

    def fit(
        X: Any,
        y: Any,
        lam: float,
        *,
        fit_intercept: bool = True,
        standardize: bool = False,
        l1_ratio: float = 1.0,
        sample_weight: Any = None,
        tol: float = DEFAULT_TOL,
    ) -> Answer:
        weights = [1.0] * len(y) if sample_weight is None else sample_weight.tolist()
        if not len(X) == len(y) == len(weights):
            raise NotImplementedError("a data frame cannot hold columns of different lengths")
        rows = [{"x": x, "label": y[i], "weight": weights[i]} for i, x in enumerate(X.tolist())]
        frame = spark.sql(_READ_ROWS, {"rows": json.dumps(rows)}).withColumn(
            "features", array_to_vector(col("x"))
        )
        most = TIGHT_MAX_ITER if tol < DEFAULT_TOL else DEFAULT_MAX_ITER
        log.setLength(0)
        model = LinearRegression(
            regParam=lam,
            elasticNetParam=l1_ratio,
            fitIntercept=fit_intercept,
            standardization=standardize,
            weightCol="weight",
            solver=route,
            tol=tol,
            maxIter=most,
        ).fit(frame)
        gave_up = model.summary.totalIterations >= most
        return Answer(
            model.coefficients.toArray(),
            model.intercept,
            warnings=_RUN_ID.sub("", log.toString()).splitlines(),
            converged=False if gave_up else None,
        )

    return declare(fit, name=name, convention=name, versions=versions("pyspark"))
