/* Animals under whom the ground has changed. */
#ifndef ES_THESIS_GROUND_H
#define ES_THESIS_GROUND_H

#include "sim/state.h"

/* Moves the stranded to the nearest land, and drops the goals that no longer hold. */
void es_rescue_animals(es_sim *sim);

#endif
