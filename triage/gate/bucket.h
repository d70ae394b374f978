// A bucket is a kind of wrong answer: the verb, the verdict, the field that is wrong, the way in which it is
// wrong, and what the core makes of the case. A crash that has a stack goes by that too. A bucket has no
// opcode and no value in it, and costs no question.
#ifndef WF_BUCKET_H
#define WF_BUCKET_H

#include "triage/store/rows.h"

// Gives each label of the row its bucket, unless it has one.
void wf_set_buckets(wf_answer_row *row);

#endif
