/* exp, log, pow, sin, cos and atan2 of many doubles, within 2 units in the last place.
 *
 * They use only operations that IEEE 754 fixes exactly, so they give the same bits on every processor, which
 * libm's do not. Special values follow C99. The result must not overlap an argument. */
#ifndef ES_ELEMENTARY_H
#define ES_ELEMENTARY_H

#include "core/machine.h"

void es_exps(bool vector, int count, const double *x, double *result);
void es_logs(bool vector, int count, const double *x, double *result);
void es_powers(bool vector, int count, const double *x, const double *y, double *result);
void es_sines(bool vector, int count, const double *x, double *result);
void es_cosines(bool vector, int count, const double *x, double *result);
void es_angles(bool vector, int count, const double *y, const double *x, double *result);

#endif
