#include "core/parameters.h"

#include "core/values.h"

#include <math.h>

static double value_of(const es_parameter_info *parameter, const void *owner, int index) {
    return es_value_at(parameter->type, (const char *)owner + parameter->offset, index);
}

static void set_value_of(const es_parameter_info *parameter, void *owner, int index, double value) {
    es_set_value(parameter->type, (char *)owner + parameter->offset, index, value);
}

void es_parameters_reset(const es_parameter_info *parameters, void *owner) {
    for (const es_parameter_info *p = parameters; p->name; p++)
        for (int i = 0; i < p->width; i++)
            set_value_of(p, owner, i, p->unset == ES_UNSET_NO_LIMIT ? INFINITY : p->initial[i]);
}

static es_status check_value(const es_parameter_info *p, double value, const char *section) {
    double low = p->low, high = p->type == ES_BOOL ? 1 : p->high != 0 ? p->high : ES_MAX_PARAMETER;
    if (p->type == ES_F32) {
        /* A value on a bound stays valid when it is rounded to a float. */
        low = fmin(low, (float)low);
        high = fmax(high, (float)high);
    }
    if ((value >= low && value <= high) || (p->unset == ES_UNSET_NO_LIMIT && value == INFINITY))
        return ES_OK;
    return es_fail(ES_ERROR_VALUE, "%s%s%s: must be from %g to %g, not %g", section, *section ? "." : "",
                   p->name, low, high, value);
}

es_status es_parameters_write(const es_parameter_info *parameters, void *owner, const char *section,
                              int32_t count, const double *values) {
    int32_t wanted = 0;
    for (const es_parameter_info *p = parameters; p->name; p++)
        wanted += p->width;
    if (count != wanted)
        return es_fail(ES_ERROR_VALUE, "[%s] takes %d values, not %d", section, wanted, count);
    for (const es_parameter_info *p = parameters; p->name; p++)
        for (int i = 0; i < p->width; i++) {
            ES_TRY(check_value(p, *values, section));
            set_value_of(p, owner, i, *values++);
        }
    return ES_OK;
}

es_status es_parameters_check(const es_parameter_info *parameters, const void *owner, const char *section) {
    for (const es_parameter_info *p = parameters; p->name; p++) {
        for (int i = 0; i < p->width; i++)
            ES_TRY(check_value(p, value_of(p, owner, i), section));
        if (p->form == ES_FORM_SPAN && value_of(p, owner, 0) > value_of(p, owner, 1))
            return es_fail(ES_ERROR_VALUE, "%s.%s: must be [low, high]", section, p->name);
    }
    return ES_OK;
}

es_status es_parameters_check_change(const es_parameter_info *parameters, const void *before,
                                     const void *after, const char *section) {
    for (const es_parameter_info *p = parameters; p->name; p++)
        for (int i = 0; p->start_only && i < p->width; i++)
            if (value_of(p, before, i) != value_of(p, after, i))
                return es_fail(ES_ERROR_VALUE, "%s%s%s: only matters at the start", section,
                               *section ? "." : "", p->name);
    return ES_OK;
}
