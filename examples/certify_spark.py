"""Train a Spark model on Parquet files, then certify it from those same files.

    python examples/certify_spark.py FOLDER

FOLDER is created, and gets the data and the model. This needs the `spark` extra and Java.
"""

import subprocess
import sys
from pathlib import Path

from pyspark.ml import Pipeline
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.sql import SparkSession

folder = Path(sys.argv[1])
data, model = str(folder / "bread.parquet"), str(folder / "model")
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .getOrCreate()
)
bread = spark.read.csv(str(Path(__file__).with_name("bread.csv")), header=True, inferSchema=True)
bread.repartition(3).write.parquet(data)

# A saved model has no column names, so its features go in the order of the files' columns.
features = VectorAssembler(
    inputCols=[name for name in bread.columns if name != "volume"], outputCol="features"
)
lasso = LinearRegression(labelCol="volume", regParam=5.0, elasticNetParam=1.0, tol=1e-12)
Pipeline(stages=[features, lasso]).fit(spark.read.parquet(data)).save(model)
spark.stop()

problem = [data, "--target", "volume", "--lam", "5", "--standardize", "--convention", "spark"]
sys.exit(subprocess.call([sys.executable, "-m", "lassocert", "certify", *problem, "--coef", model]))
