/* The scenario's formulas, as a model whose stages follow those of all others. */
#ifndef ES_FORMULAS_MODEL_H
#define ES_FORMULAS_MODEL_H

#include "sim/state.h"

extern const es_model ES_FORMULAS;

/* Gives drivers and stocks their first values. */
es_status es_start_formulas(es_sim *sim);

#endif
