"""Where `config/` and `sim_assets/` are."""

from pathlib import Path

from sparse_robot.errors import UserError


def resource_path(relative: str) -> Path:
    """A shipped file: beside the package in a checkout, under `share/` after pip or colcon."""
    package = Path(__file__).resolve().parent
    for root in (package.parent, *(prefix / "share" / "sparse_robot" for prefix in package.parents)):
        if (root / "sim_assets").is_dir():
            return root / relative
    raise UserError(f"No share/sparse_robot folder was found above {package}. Install the package again.")
