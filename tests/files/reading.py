from lassocert.files import dataset
from lassocert.files.columns import Selection, choose
from lassocert.files.formats import open_table
from lassocert.files.table import ReadOptions


def read(path, target="y", features=(), ignore=(), weights=None, **options):
    table = open_table(path, ReadOptions(**options))
    return dataset.load(table, choose(table, Selection(target, weights, features, ignore)))
