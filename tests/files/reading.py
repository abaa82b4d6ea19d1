from lassocert import files


def read(path, target="y", **options):
    return files.read(path, target, **options)
