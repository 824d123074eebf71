"""The pretrained models that the filters use. Each has safetensors weights on the Hugging Face hub."""

TOXICITY = "unitary/toxic-bert"
ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
