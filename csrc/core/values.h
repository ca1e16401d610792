/* Reading and writing a number of any es_type. */
#ifndef ES_VALUES_H
#define ES_VALUES_H

#include "ecosim.h"

static inline double es_value_at(es_type type, const void *values, size_t index) {
    switch (type) {
    case ES_U8:
    case ES_BOOL:
        return ((const uint8_t *)values)[index];
    case ES_I32:
        return ((const int32_t *)values)[index];
    case ES_I64:
        return (double)((const int64_t *)values)[index];
    case ES_F32:
        return ((const float *)values)[index];
    default:
        return ((const double *)values)[index];
    }
}

/* The value must fit the type. */
static inline void es_set_value(es_type type, void *values, size_t index, double value) {
    if (type == ES_U8 || type == ES_BOOL)
        ((uint8_t *)values)[index] = (uint8_t)value;
    else if (type == ES_I32)
        ((int32_t *)values)[index] = (int32_t)value;
    else if (type == ES_I64)
        ((int64_t *)values)[index] = (int64_t)value;
    else if (type == ES_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

#endif
