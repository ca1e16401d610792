#include "core/age_table.h"

ES_INLINE void find_entries(const es_age_table *table, int count, const double *restrict ages,
                            int32_t *restrict entries, int64_t *found) {
    const double step = table->step, entries_a_second = 1 / step, last = table->length - 1;
    int64_t matches = 0;
    for (int i = 0; i < count; i++) {
        double entry = ages[i] * entries_a_second + 0.5;
        entry = entry > 0 ? entry : 0;
        entries[i] = (int32_t)(entry < last ? entry : last);
        matches += es_age_at(entries[i], step) == ages[i] ? 1 : 0;
    }
    *found = matches;
}
ES_KERNEL(find_entries,
          (const es_age_table *table, int count, const double *ages, int32_t *entries, int64_t *found),
          (table, count, ages, entries, found))

bool es_find_age_entries(const es_age_table *table, int count, const double *ages, int32_t *entries,
                         bool vector) {
    int64_t found;
    find_entries_on(vector, table, count, ages, entries, &found);
    return found == count;
}
