"""Train one peer: peers.py NAME TOKENS K OUT.

Prints the seconds that training took, and writes vocab.txt and topic_word.npy to OUT.
"""

import collections
import gzip
import os
import subprocess
import sys
import time

import numpy as np

name, path, k, out = sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]
os.makedirs(out, exist_ok=True)
index = {}


def documents():
    """Yield each document as sorted (word id, count) pairs."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            if words := line.split():
                yield sorted(collections.Counter(index.setdefault(w, len(index)) for w in words).items())


def timed(train):
    start = time.perf_counter()
    result = train()
    print(time.perf_counter() - start)
    return result


def mallet(iterations):
    program = os.path.join(os.path.dirname(sys.executable), "mallet")
    text, data, counts = (os.path.join(out, f) for f in ("input.txt", "input.mallet", "counts.txt"))
    with open(text, "w") as f:
        for d, bag in enumerate(documents()):
            print(d, "x", *(w for w, n in bag for _ in range(n)), file=f)

    def run(*args):
        subprocess.run([program, *map(str, args)], check=True, capture_output=True)

    run("import-file", "--input", text, "--output", data, "--keep-sequence", "--token-regex", r"\d+")
    timed(lambda: run("train-topics", "--input", data, "--num-topics", k, "--num-iterations", iterations,
                      "--num-threads", os.cpu_count(), "--optimize-interval", 10, "--optimize-burn-in", 20,
                      "--word-topic-counts-file", counts))
    topics = np.full((k, len(index)), 0.01)
    for line in open(counts):
        _, word, *cells = line.split()
        for topic, count in (cell.split(":") for cell in cells):
            topics[int(topic), int(word)] += int(count)
    return topics


def vw():
    import vowpalwabbit

    text, model, n = os.path.join(out, "input.vw"), os.path.join(out, "model.txt"), 0
    with open(text, "w") as f:
        for n, bag in enumerate(documents(), 1):
            print("|", *(f"{w}:{c}" for w, c in bag), file=f)
    timed(lambda: vowpalwabbit.Workspace(arg_list=[
        "-d", text, "--lda", str(k), "--lda_alpha", "0.1", "--lda_rho", "0.1", "--lda_D", str(n), "--minibatch", "256",
        "--power_t", "0.5", "--initial_t", "1", "-b", str(len(index).bit_length()), "--readable_model", model, "--quiet",
    ]).finish())
    topics = np.zeros((k, len(index)), np.float32)
    for cells in map(str.split, open(model)):
        if len(cells) == k + 1 and cells[0].isdigit() and int(cells[0]) < len(index):
            topics[:, int(cells[0])] = cells[1:]
    return topics


def scikit_learn():
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import LatentDirichletAllocation

    bags = list(documents())
    cells = np.array([(d, w, c) for d, bag in enumerate(bags) for w, c in bag])
    counts = csr_matrix((cells[:, 2], (cells[:, 0], cells[:, 1])))
    model = LatentDirichletAllocation(k, learning_method="online", batch_size=256, total_samples=len(bags), random_state=1)
    return timed(lambda: model.partial_fit(counts)).components_


def gensim():
    from gensim.models import LdaModel

    bags = list(documents())
    return timed(lambda: LdaModel(bags, k, {w: str(w) for w in index.values()}, eval_every=None, random_state=1)).get_topics()


peers = {"mallet": lambda: mallet(200), "mallet-1000": lambda: mallet(1000), "vw": vw, "scikit-learn": scikit_learn, "gensim": gensim}
topics = peers[name]()
np.save(os.path.join(out, "topic_word.npy"), np.ascontiguousarray(topics / topics.sum(1, keepdims=True, dtype=float), "<f4"))
with open(os.path.join(out, "vocab.txt"), "w", encoding="utf-8") as f:
    f.writelines(word + "\n" for word in index)
