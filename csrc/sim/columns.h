/* What the lists of columns share. */
#ifndef ES_COLUMNS_H
#define ES_COLUMNS_H

#include "sim/codes.h"

/* clang-format off */
/* Every table begins with these. The arguments after X go to its place. */
#define ES_ENTITY_COLUMNS(X, ...) \
    X(int64_t, id, .framed = true, .meaning = "its number, which is never reused; a carcass keeps that of its animal") \
    X(float, x, .unit = "m", __VA_ARGS__, .framed = true, .meaning = "its distance east of the world's south-west corner") \
    X(float, y, .unit = "m", __VA_ARGS__, .framed = true, .meaning = "its distance north of the world's south-west corner")

#define ES_SPECIES_COLUMN(X) X(uint8_t, species, .labels = "*species", .framed = true, .meaning = "the species of the animal")
#define ES_SEX_COLUMN(X) X(uint8_t, sex, .labels = ES_LABELS(ES_SEX_CODES), .high = 1, .editable = true, .meaning = "the sex of the animal")
#define ES_THESIS_ONLY .only = ES_THESIS_MODEL
#define ES_WILDLIFE_ONLY .only = ES_WILDLIFE_MODEL
#define ES_GENE .gene = true, .editable = true
/* clang-format on */

#define ES_NEVER INT32_MAX /* a step */

static inline const int64_t *es_ids(const es_table *table) {
    return (const int64_t *)table->columns[0].data;
}

static inline const float *es_xs(const es_table *table) {
    return (const float *)table->columns[1].data;
}

static inline const float *es_ys(const es_table *table) {
    return (const float *)table->columns[2].data;
}

#endif
