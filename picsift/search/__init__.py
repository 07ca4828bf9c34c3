"""Search, as one pipeline in which no stage calls an earlier one.

`parsing` makes a `Query`. `retrieval` and `full_text` find candidates, and `scoring` scores them.
`ranking` puts them in one order and cuts it by `match_rule` and the user's `marks`. `hits` presents
a page. `service` runs the stages.

A photo's score blends its whole vector with its best region. The region counts for 60% with one
word and 5% with eight or more, because a name is about a part and a description is about the whole.
The best of more regions scores higher by chance, so a closer look's are scaled by 0.93, and a first
look's by 1.07. A video scores as its best moment, less a little for its length, so that a film does
not win by having more tries.
"""
