#include "sim/formulas/drivers.h"

#include "sim/formulas/scope.h"
#include "sim/intervals.h"

es_status es_sim_set_inputs(es_sim *sim, double start, int32_t parameter_count, const double *parameters) {
    es_formulas *f = &sim->formulas;
    if ((uint32_t)parameter_count > ES_MAX_INPUTS - ES_CLOCK_INPUTS ||
        (f->drivers.count && parameter_count != f->parameter_count) || !(start > -6.3e10 && start < 3e11))
        return es_fail(ES_ERROR_VALUE, "the start or the number of parameters is out of range");
    f->start = start;
    f->parameter_count = parameter_count;
    for (int32_t i = 0; i < parameter_count; i++)
        f->inputs[ES_CLOCK_INPUTS + i] = parameters[i];
    return ES_OK;
}

es_status es_sim_add_driver(es_sim *sim, const es_driver *driver) {
    es_formulas *f = &sim->formulas;
    if (!driver->value || driver->every == 0 ||
        ES_CLOCK_INPUTS + f->parameter_count + f->drivers.count == ES_MAX_INPUTS || sim->recorder)
        return es_fail(ES_ERROR_VALUE, "a driver is invalid, or there are too many");
    es_driver_values(sim)[f->drivers.count] = driver->start;
    return ES_PUSH(f->drivers, *driver) ? ES_OK : es_fail(ES_ERROR_MEMORY, "out of memory for a driver");
}

es_status es_update_drivers(es_sim *sim) {
    for (size_t i = 0; i < sim->formulas.drivers.count; i++)
        if (es_interval_ends(sim, sim->formulas.drivers.items[i].every))
            ES_TRY(es_single_value(sim, sim->formulas.drivers.items[i].value, -INFINITY,
                                   &es_driver_values(sim)[i]));
    return ES_OK;
}

const double *es_sim_drivers(const es_sim *sim) {
    return sim->formulas.inputs + ES_CLOCK_INPUTS + sim->formulas.parameter_count;
}

es_status es_restore_drivers(es_sim *sim, int32_t count, const double *values) {
    if ((size_t)count != sim->formulas.drivers.count)
        return es_fail(ES_ERROR_VALUE, "there are %zu drivers, not %d", sim->formulas.drivers.count, count);
    for (int32_t i = 0; i < count; i++)
        if (!isfinite(es_driver_values(sim)[i] = values[i]))
            return es_fail(ES_ERROR_VALUE, "driver %d is not finite", i);
    return ES_OK;
}
