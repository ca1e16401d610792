/* Rays against spheres, through a grid made for the batch, and against the bilinear surface. */
#include "terrain/rays.h"

#include "core/error.h"
#include "core/machine.h"
#include "core/maths.h"

#include <math.h>
#include <stdlib.h>

enum { SPHERES_A_CELL = 4, RAYS_A_THREAD = 1000 };

typedef struct {
    double origin[3], direction[3], length;
} ray;

typedef struct {
    double origin[2], cell_size, cells_a_metre;
    int32_t size[2];
} lattice;

/* The cells of a lattice that a ray crosses, in order. It is in `cell` from `enter` to `leave`. */
typedef struct {
    int32_t cell[2], step[2];
    double next[2], stride[2];
    double enter, leave, end;
} walk;

typedef struct {
    float x, y, radius;
    uint32_t row;
} ball;

typedef struct {
    const es_rays *rays;
    const es_spheres *spheres;
    const es_rasters *rasters;
    int64_t *rows;
    double *distances;
    lattice cells;
    uint32_t *starts; /* a cell holds balls[starts[cell] .. starts[cell + 1]) */
    ball *balls;
} batch;

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline int32_t cell_of(const lattice *cells, int axis, double position) {
    return (int32_t)lesser(greater((position - cells->origin[axis]) * cells->cells_a_metre, 0),
                           cells->size[axis] - 1);
}

/* Starts at the part of the ray that lies over a rectangle; false if there is none. */
ES_INLINE bool walk_start(walk *path, const ray *line, const lattice *cells, const double low[2],
                          const double high[2]) {
    double enter = 0, end = line->length;
    for (int axis = 0; axis < 2; axis++) {
        double from = line->origin[axis], speed = line->direction[axis];
        if (speed == 0) {
            if (from < low[axis] || from > high[axis])
                return false;
            continue;
        }
        double a = (low[axis] - from) / speed, b = (high[axis] - from) / speed;
        enter = greater(enter, lesser(a, b));
        end = lesser(end, greater(a, b));
    }
    if (enter > end)
        return false;
    for (int axis = 0; axis < 2; axis++) {
        double from = line->origin[axis], speed = line->direction[axis];
        path->cell[axis] = cell_of(cells, axis, from + speed * enter);
        path->step[axis] = speed > 0 ? 1 : -1;
        double border = cells->origin[axis] + (path->cell[axis] + (speed > 0)) * cells->cell_size;
        path->next[axis] = speed == 0 ? INFINITY : (border - from) / speed;
        path->stride[axis] = lesser(cells->cell_size / fabs(speed), 1e300);
    }
    path->enter = enter;
    path->end = end;
    path->leave = lesser(end, lesser(path->next[0], path->next[1]));
    return true;
}

static inline bool walk_on(walk *path, const lattice *cells) {
    if (path->leave >= path->end)
        return false;
    int north = path->next[1] < path->next[0]; /* as a factor: a branch here is mispredicted half the time */
    path->cell[0] += path->step[0] * !north;
    path->cell[1] += path->step[1] * north;
    path->next[0] += path->stride[0] * !north;
    path->next[1] += path->stride[1] * north;
    path->enter = path->leave;
    path->leave = lesser(path->end, lesser(path->next[0], path->next[1]));
    return (uint32_t)path->cell[0] < (uint32_t)cells->size[0] &&
           (uint32_t)path->cell[1] < (uint32_t)cells->size[1];
}

/* The least t >= 0 at which a t^2 + b t + c, which starts above 0, reaches 0. */
static double first_root(double a, double b, double c) {
    double discriminant = b * b - 4 * a * c;
    if (discriminant < 0)
        return INFINITY;
    double divisor = sqrt(discriminant) - b;
    return divisor > 0 ? 2 * c / divisor : INFINITY;
}

/* Whether the ray stays over all four corners of an inner patch, and over any water. */
static inline bool clears_patch(const ray *line, const walk *path, const es_rasters *rasters) {
    int32_t east = path->cell[0], north = path->cell[1], columns = rasters->columns;
    if (east < 1 || north < 1 || east >= columns || north >= rasters->rows)
        return false;
    const float *corner = &rasters->height[(size_t)north * columns + east];
    float top = es_max(es_max(corner[0], corner[-1]), es_max(corner[-columns], corner[-columns - 1]));
    double lowest =
        line->origin[2] + line->direction[2] * (line->direction[2] < 0 ? path->leave : path->enter);
    return lowest > es_max(rasters->water_level, top);
}

/* Along a ray, the clearance over a bilinear patch is a quadratic. */
static double hit_patch(const ray *line, const walk *path, const es_rasters *rasters) {
    int32_t east = path->cell[0], north = path->cell[1];
    double h00 = es_surface_cell(rasters, east - 1, north - 1),
           h10 = es_surface_cell(rasters, east, north - 1);
    double h01 = es_surface_cell(rasters, east - 1, north), h11 = es_surface_cell(rasters, east, north);
    double z = line->origin[2] + line->direction[2] * path->enter;
    double du = line->direction[0] / rasters->cell_size, dv = line->direction[1] / rasters->cell_size;
    double u = line->origin[0] / rasters->cell_size + du * path->enter + 0.5 - east;
    double v = line->origin[1] / rasters->cell_size + dv * path->enter + 0.5 - north;
    double along_u = h10 - h00, along_v = h01 - h00, twist = h00 - h10 - h01 + h11;
    double clearance = z - (h00 + along_u * u + along_v * v + twist * u * v);
    double rate = line->direction[2] - along_u * du - along_v * dv - twist * (u * dv + v * du);
    /* A ray that starts on the surface, to within rounding, may leave it. */
    if (path->enter == 0 && clearance > -1e-9 && rate > 0)
        clearance = greater(clearance, 1e-12);
    if (clearance <= 0)
        return path->enter;
    double distance = path->enter + first_root(-twist * du * dv, rate, clearance);
    return distance <= path->leave ? distance : INFINITY;
}

static double hit_surface(const ray *line, const es_rasters *rasters) {
    double cell = rasters->cell_size;
    lattice patches = {{-cell / 2, -cell / 2}, cell, 1 / cell, {rasters->columns + 1, rasters->rows + 1}};
    walk path;
    if (!walk_start(&path, line, &patches, (double[]){0, 0},
                    (double[]){rasters->columns * cell, rasters->rows * cell}))
        return INFINITY;
    do {
        double distance = clears_patch(line, &path, rasters) ? INFINITY : hit_patch(line, &path, rasters);
        if (distance < INFINITY)
            return distance;
    } while (walk_on(&path, &patches));
    return INFINITY;
}

/* Lower is better, and infinity is a miss. Sets the distance to report. */
static double rank_ball(const ray *line, const ball *target, double center_z, bool cone, double *distance) {
    double x = target->x - line->origin[0], y = target->y - line->origin[1], z = center_z - line->origin[2];
    double along = x * line->direction[0] + y * line->direction[1] + z * line->direction[2];
    double squared = x * x + y * y + z * z, reach = (double)target->radius * target->radius;
    double half_chord = reach - (squared - along * along);
    if (half_chord < 0)
        return INFINITY;
    if (!cone) {
        *distance = squared <= reach ? 0 : along - sqrt(half_chord);
        return *distance >= 0 && *distance <= line->length ? *distance : INFINITY;
    }
    double range = line->length * line->length;
    if (squared > range || squared == 0)
        return INFINITY;
    *distance = sqrt(squared);
    double cosine = along / *distance, threshold = 0.9875 + (1 - 0.9875) * squared / range;
    return cosine >= threshold && 2 * squared * (1 - cosine) <= reach ? -cosine : INFINITY;
}

/* Seen from above. Most spheres fail this, and their height is never looked up. */
static inline bool passes_over(const ray *line, const ball *target) {
    double east = line->direction[0], north = line->direction[1];
    double aside = (target->x - line->origin[0]) * north - (target->y - line->origin[1]) * east;
    return aside * aside <= (double)target->radius * target->radius * (east * east + north * north);
}

static double center_height(const batch *job, const ball *target) {
    const float *z = job->spheres->z;
    return z && !isnan(z[target->row]) ? z[target->row]
                                       : es_surface_at(job->rasters, target->x, target->y) + target->radius;
}

static int64_t hit_balls(const batch *job, const ray *line, const int64_t *ignore, double *distance) {
    const lattice *cells = &job->cells;
    const int64_t *ids = job->spheres->id;
    double high[2] = {cells->origin[0] + cells->size[0] * cells->cell_size,
                      cells->origin[1] + cells->size[1] * cells->cell_size};
    int64_t best = ES_RAY_MISS;
    double best_rank = INFINITY;
    walk path;
    if (!job->balls || !walk_start(&path, line, cells, cells->origin, high))
        return best;
    do {
        const uint32_t *start = &job->starts[(size_t)path.cell[1] * cells->size[0] + path.cell[0]];
        for (const ball *target = job->balls + start[0]; target < job->balls + start[1]; target++) {
            if (!passes_over(line, target) || (ignore && ids[target->row] == *ignore))
                continue;
            double found = 0,
                   rank = rank_ball(line, target, center_height(job, target), job->rays->cone, &found);
            if (rank < best_rank || (rank == best_rank && best >= 0 && ids[target->row] < ids[best])) {
                best = target->row;
                best_rank = rank;
                *distance = found;
            }
        }
    } while ((job->rays->cone || best_rank >= path.leave) && walk_on(&path, cells));
    return best;
}

/* A few spheres a cell, and cells so wide that most spheres lie in one and none in more than four. */
static es_status fit_lattice(lattice *cells, const es_spheres *spheres) {
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, widest = 1e-3f;
    for (int64_t row = 0; row < spheres->count; row++) {
        float x = spheres->x[row], y = spheres->y[row], radius = spheres->radius[row];
        if (!isfinite(x + y + radius) || radius < 0)
            return es_fail(ES_ERROR_VALUE, "id %lld has no valid position and radius",
                           (long long)spheres->id[row]);
        low[0] = es_min(low[0], x);
        low[1] = es_min(low[1], y);
        high[0] = es_max(high[0], x);
        high[1] = es_max(high[1], y);
        widest = es_max(widest, radius);
    }
    double width = (double)high[0] - low[0] + 2 * widest, height = (double)high[1] - low[1] + 2 * widest;
    double count = (double)spheres->count / SPHERES_A_CELL;
    double size = greater(greater(sqrt(width * height / count), (width + height) / count), 2.01 * widest);
    *cells = (lattice){{(double)low[0] - widest, (double)low[1] - widest},
                       size,
                       1 / size,
                       {(int32_t)(width / size) + 1, (int32_t)(height / size) + 1}};
    return ES_OK;
}

/* One half of a counting sort: counts each sphere in the cells that it overlaps, or files it there. */
ES_INLINE void visit_cells(const batch *job, bool file) {
    const lattice cells = job->cells;
    const es_spheres spheres = *job->spheres;
    for (uint32_t row = 0; row < spheres.count; row++) {
        ball target = {spheres.x[row], spheres.y[row], spheres.radius[row], row};
        double x = target.x, y = target.y, radius = target.radius;
        int32_t west = cell_of(&cells, 0, x - radius), east = cell_of(&cells, 0, x + radius);
        int32_t south = cell_of(&cells, 1, y - radius), north = cell_of(&cells, 1, y + radius);
        for (int32_t j = south; j <= north; j++)
            for (int32_t i = west; i <= east; i++) {
                uint32_t *start = &job->starts[(size_t)j * cells.size[0] + i];
                if (file)
                    job->balls[--*start] = target;
                else
                    ++*start;
            }
    }
}

static es_status fill_grid(batch *job) {
    if (job->spheres->count > INT32_MAX / 4)
        return es_fail(ES_ERROR_LIMIT, "too many targets for one batch of rays");
    ES_TRY(fit_lattice(&job->cells, job->spheres));
    size_t cells = (size_t)job->cells.size[0] * job->cells.size[1];
    job->starts = calloc(cells + 1, sizeof *job->starts);
    if (job->starts) {
        visit_cells(job, false);
        for (size_t cell = 0; cell < cells; cell++)
            job->starts[cell + 1] += job->starts[cell];
        job->balls = malloc(((size_t)job->starts[cells] + 1) * sizeof *job->balls);
    }
    if (!job->balls)
        return es_fail(ES_ERROR_MEMORY, "no memory for the grid of the rays' targets");
    visit_cells(job, true);
    return ES_OK;
}

static ray ray_at(const es_rays *rays, int64_t index) {
    const double *from = &rays->origins[3 * index], *along = &rays->directions[3 * index];
    return (ray){{from[0], from[1], from[2]}, {along[0], along[1], along[2]}, rays->max_distance[index]};
}

static es_status check_rays(const es_rays *rays) {
    for (int64_t index = 0; index < rays->count; index++) {
        ray line = ray_at(rays, index);
        const double *d = line.direction;
        if (!isfinite(line.origin[0] + line.origin[1] + line.origin[2]) || !(line.length > 0) ||
            !(fabs(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] - 1) < 1e-9))
            return es_fail(ES_ERROR_VALUE, "ray %lld needs a finite origin, a direction and a reach above 0",
                           (long long)index);
    }
    return ES_OK;
}

static void cast_share(void *context, int part, int parts) {
    const batch *job = context;
    const es_rays *rays = job->rays;
    for (int64_t index = rays->count * part / parts; index < rays->count * (part + 1) / parts; index++) {
        ray line = ray_at(rays, index);
        double distance = INFINITY;
        int64_t row = hit_balls(job, &line, rays->ignore ? &rays->ignore[index] : NULL, &distance);
        line.length = lesser(line.length, distance);
        double ground = rays->terrain && !rays->cone ? hit_surface(&line, job->rasters) : INFINITY;
        job->rows[index] = ground < distance ? ES_RAY_TERRAIN : row;
        job->distances[index] = lesser(ground, distance);
    }
}

es_status es_rays_cast(const es_rays *rays, const es_spheres *spheres, const es_rasters *rasters,
                       int64_t *rows, double *distances) {
    ES_TRY(check_rays(rays));
    batch job = {.rays = rays, .spheres = spheres, .rasters = rasters, .rows = rows, .distances = distances};
    es_status status = spheres->count > 0 ? fill_grid(&job) : ES_OK;
    int64_t worthwhile = 1 + rays->count / RAYS_A_THREAD;
    if (status == ES_OK)
        es_parallel(es_usable_threads(worthwhile < rays->threads ? (int32_t)worthwhile : rays->threads),
                    cast_share, &job);
    free(job.balls);
    free(job.starts);
    return status;
}

void es_surface_heights(const es_rasters *rasters, int64_t count, const double *x, const double *y,
                        double *heights) {
    for (int64_t index = 0; index < count; index++)
        heights[index] = es_surface_at(rasters, x[index], y[index]);
}
