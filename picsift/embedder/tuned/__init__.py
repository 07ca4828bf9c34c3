"""The CPU path: each tower is rewritten once as an ONNX graph, in int8 where that is faithful.

`build` and the modules it imports run once, in a child process. `exports`, `runtime` and
`tokenizer` run every time, and never import torch.

Channels are scaled as in SmoothQuant, each token has its own step, and the image tower's first six
blocks are rounded as in GPTQ. Weights stay within ±64, so that they cannot overflow on x86
processors without VNNI.
"""
