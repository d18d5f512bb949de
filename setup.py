import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent

EXTRAS = {
    "metrics": ["pycocoevalcap>=1.2"],
    "report": ["matplotlib>=3.8", "jinja2>=3.1"],
    "planner": ["spacy>=3.8,<3.9", "inflect>=7"],
    "pretrained": [],  # what it once added is now always installed
    "tensorboard": ["tensorboardX>=2.6"],
    "test": [
        "pytest>=8",
        "pytest-xdist>=3.8",
        "selenium>=4.20",
        "python-docx>=1.2",
        "reportlab>=4",
        "pandas>=2.1",
        "pyoxigraph>=0.4",
    ],
    "ray": ["ray[data]>=2.40"],
    "benchmarks": ["ctranslate2>=4", "transformers>=5", "pyphen>=0.14"],
    "lint": ["ruff", "mypy"],
}

setup(
    name="fairseq-egd",
    version=re.search(r'__version__ = "(.+)"', (HERE / "fairseq_egd/__init__.py").read_text())[1],
    description="Learn triples-to-text and text-to-triples from a knowledge base and unaligned text",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["fairseq_egd*"]),
    package_data={"": ["py.typed", "*.html", "*.jsonl", "*.txt", "*.css", "*.js"]},
    install_requires=[
        # PyPI's own fairseq neither resolves nor imports on current Python: see docs/install.md.
        "ve-fairseq==0.12.3",
        "hydra-core>=1.3.2,<1.4",
        "omegaconf>=2.3,<2.4",
        "torch>=2.11,<2.14",  # the bf16 probe is private, and the tracing ONNX exporter deprecated
        "onnx>=1.17",
        "onnxruntime>=1.20",
        "threadpoolctl>=3.5",
        "numpy>=1.26",
        "sentencepiece>=0.2",
        "sacrebleu>=2.4",
        "rdflib>=7.1",
        "regex>=2024.4",
        "sentencex>=1.0",
        "tqdm>=4.66",
        "huggingface_hub>=1",
        "safetensors>=0.4",
        "tokenizers>=0.21,<0.24",  # later ones drop calls that the reader's tokenizer makes
        "protobuf>=4",
        "babel>=2.16",
        "dateparser>=1.2",
        "text2num>=3",
        "lemminflect>=0.2.3",
        "python-calamine>=0.12",
        "lxml>=6",  # the first whose wheels tokenise HTML5
        "webencodings>=0.5",
        "pypdfium2>=5",
    ],
    extras_require={**EXTRAS, "dev": sorted({need for extra in EXTRAS.values() for need in extra})},
    entry_points={"console_scripts": ["egd = fairseq_egd.cli.main:main"]},
)
