# What the 16 configs in atis/ share: the corpus, and the sizes that the paper gives.
# See docs/slot-filling-paper.md.
data: {train: "corpus:atis/train", test: "corpus:atis/test"}
taggers:
  slots: {filters: 100, width: 5, context: 7}
