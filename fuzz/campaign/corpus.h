// DIR/corpus: packed inputs, each named by the hash of its bytes. The jobs of a run share it.
#ifndef WF_CORPUS_H
#define WF_CORPUS_H

#include "fuzz/campaign/engine.h"

// The folder for one harness, which the caller frees.
char *wf_corpus_path(const char *folder, wf_verb verb);

// Copies up to `most` inputs for the plan's targets into an engine's seeds; `seed` chooses which.
void wf_corpus_copy_sample(const char *folder, const wf_engine *engine, size_t most, uint64_t seed);

// Adds the corpus of another run.
void wf_corpus_merge(const char *folder, const char *other);

// Once a corpus has grown large, drops the inputs that reach no edge and no point of the ISA that smaller
// ones do not. `work` is a folder for its own use. It leaves most of the time until `deadline` to the search.
void wf_corpus_minimise(const char *folder, const wf_engine_plan *plan, const char *work, double deadline);

// A case that was the first to take an edge of an instrumented subject has a file that is named after the
// edge, and that minimising leaves alone. The second function sends the cases of all such files.
void wf_corpus_keep_for_edge(const char *folder, const wf_case *one, uint32_t edge);
void wf_corpus_read_edges(const char *folder, wf_verb verb, wf_case_sink sink);

// Whole files are kept as case files, in a folder of their own.
void wf_corpus_keep_kernel(const char *folder, const wf_case *one);
void wf_corpus_read_kernels(const char *folder, wf_case_sink sink);

#endif
