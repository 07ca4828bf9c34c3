"""The CPU path: each tower is rewritten once as an ONNX graph, in int8 where that is faithful.

`build` and the modules it imports run once, in a child process. `exports`, `runtime` and
`tokenizer` run every time, and never import torch.
"""

import os

# ONNX Runtime reads this when it is imported, and reports usage to its makers without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
