import os
import sys
from pathlib import Path

os.environ["MPLBACKEND"] = "agg"
sys.path.append(str(Path(__file__).resolve().parents[1] / "end_to_end"))
