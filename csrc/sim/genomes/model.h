/* Genomes as a part of any simulation: their digest, their checks and their logs. */
#ifndef ES_GENOMES_MODEL_H
#define ES_GENOMES_MODEL_H

#include "sim/model.h"

extern const es_model ES_GENOMES;

#endif
