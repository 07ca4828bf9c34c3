"""Train a similarity head, a linear map on the image vectors. Importing this loads no torch.

Training starts by whitening the differences within groups (Radenović et al. 2018), and keeps the
step with the best mean average precision on the validation split. `triplet` is FaceNet's loss,
`supcon` is supervised InfoNCE, and `pairwise` is the margin loss of Chopra et al. (2005). `dino`
and `ntxent` (SimCLR) compare crops of a photo with colour jitter. Groups of under 10 photos are
held out whole if there are at least six of them. A head's vectors are not stored in the catalogue,
but in a Qdrant index of their own.
"""
