"""Label photos from typed prompts and examples, and keep the labels as saved sets.

A bare name is embedded both as typed and as `a photo of a {}.`, and the two are averaged; more
templates did no better. A sentence, or any text of five words or more, is used as it is. The
probabilities are the softmax of the scaled cosines.

Up to 4,000 examples train a logistic regression that is added to the prompts' logits. A fixed
sample of 2,000 photos holds the prompts' probabilities in place, so that one example cannot
overturn a label. Soft k-means lets each label settle on the photos around its examples, and
expectation maximisation estimates how common each label is.
"""
