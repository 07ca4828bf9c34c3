"""The CPU path: each tower is rewritten once as an ONNX graph, in int8 where that is faithful.

`build` and the modules it imports run once, in a child process. `exports`, `runtime` and
`tokenizer` run every time, and never import torch.
"""
