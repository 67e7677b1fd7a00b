// Shortest paths in a sparse graph, with adjacency lists and a binary heap in global arrays.
#include <limits.h>
#include <stdio.h>

#define NODES 64
#define EDGES (NODES * 4)

struct edge {
    int to, weight, next;
};

struct item {
    int distance, node;
};

static struct edge edges[EDGES];
static int first_edge[NODES], edge_count;
static struct item heap[EDGES + 1];
static int heap_size;
int distances[NODES];

static void add_edge(int from, int to, int weight) {
    edges[edge_count] = (struct edge){to, weight, first_edge[from]};
    first_edge[from] = edge_count++;
}

static void push(struct item item) {
    int hole = heap_size++;
    while (hole > 0 && heap[(hole - 1) / 2].distance > item.distance) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = item;
}

static struct item pop(void) {
    struct item nearest = heap[0], last = heap[--heap_size];
    int hole = 0;
    for (int child = 1; child < heap_size; child = 2 * hole + 1) {
        if (child + 1 < heap_size && heap[child + 1].distance < heap[child].distance)
            child++;
        if (last.distance <= heap[child].distance)
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = last;
    return nearest;
}

void shortest_paths(int source) {
    for (int node = 0; node < NODES; node++)
        distances[node] = INT_MAX;
    distances[source] = 0;
    push((struct item){0, source});
    while (heap_size > 0) {
        struct item item = pop();
        if (item.distance > distances[item.node])
            continue;
        for (int e = first_edge[item.node]; e >= 0; e = edges[e].next) {
            int distance = item.distance + edges[e].weight;
            if (distance < distances[edges[e].to]) {
                distances[edges[e].to] = distance;
                push((struct item){distance, edges[e].to});
            }
        }
    }
}

int main(void) {
    unsigned state = 12345;
    for (int node = 0; node < NODES; node++) {
        first_edge[node] = -1;
        add_edge(node, (node + 1) % NODES, 40);
        for (int i = 0; i < 3; i++) {
            state = state * 1103515245 + 12345;
            add_edge(node, (state >> 8) % NODES, 1 + (state >> 20) % 50);
        }
    }
    shortest_paths(0);
    int total = 0, farthest = 0;
    for (int node = 0; node < NODES; node++) {
        total += distances[node];
        if (distances[node] > distances[farthest])
            farthest = node;
    }
    printf("total %d, farthest %d at %d\n", total, farthest, distances[farthest]);
    return 0;
}
