/* How far each cell is from the nearest of some. */
#ifndef ES_TERRAIN_DISTANCES_H
#define ES_TERRAIN_DISTANCES_H

#include "core/error.h"

/* Replaces each value by the distance from its cell's centre to that of the nearest cell whose value is not
 * 0; infinity if there is none. */
es_status es_measure_distances(double *cells, int32_t columns, int32_t rows, double cell_size);

#endif
