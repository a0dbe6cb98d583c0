from playcall.formats.recordings import Recording


def episodes_in(folder):
    """Every episode that a server has recorded under this folder, oldest first."""
    return [episode for path in sorted(folder.rglob("*.npz")) for episode in Recording.load(path).episodes()]
