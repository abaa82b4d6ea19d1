import subprocess
import sys

import pytest


@pytest.mark.external
def test_a_spark_model_is_certified_from_the_files_it_was_trained_on(examples, run, tmp_path):
    out = subprocess.check_output([sys.executable, examples / "certify_spark.py", tmp_path], text=True)
    assert "60 rows, 8 features" in out and "\noptimal\n" in out
    data, model = tmp_path / "bread.parquet", tmp_path / "model"
    outcome = run("certify", data, "--target", "volume", "--lam", 5, "--coef", model)
    assert outcome.status == 1 and "add --standardize" in outcome.out
