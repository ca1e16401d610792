/* Stage: every animal senses, decides and moves, a block of rows at a time.
 *
 * Most animals are walking on with nothing new in view, and deciding would change nothing for them.
 * Cheap passes over the whole block prove that, and only the rest take the full decision. */
#ifndef ES_THESIS_BEHAVE_H
#define ES_THESIS_BEHAVE_H

#include "sim/state.h"

es_status es_behave(es_sim *sim);

#endif
