// Inserts into a balanced search tree on the heap, then searches and walks it.
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
    struct Node *left, *right;
    int key, height;
} Node;

int rotations;

static int height(const Node *node) {
    return node ? node->height : 0;
}

static void update_height(Node *node) {
    int left = height(node->left), right = height(node->right);
    node->height = 1 + (left > right ? left : right);
}

static Node *rotate_right(Node *node) {
    Node *top = node->left;
    node->left = top->right;
    top->right = node;
    update_height(node);
    update_height(top);
    rotations++;
    return top;
}

static Node *rotate_left(Node *node) {
    Node *top = node->right;
    node->right = top->left;
    top->left = node;
    update_height(node);
    update_height(top);
    rotations++;
    return top;
}

static Node *rebalance(Node *node) {
    int lean = height(node->left) - height(node->right);
    if (lean > 1) {
        if (height(node->left->left) < height(node->left->right))
            node->left = rotate_left(node->left);
        return rotate_right(node);
    }
    if (lean < -1) {
        if (height(node->right->right) < height(node->right->left))
            node->right = rotate_right(node->right);
        return rotate_left(node);
    }
    update_height(node);
    return node;
}

Node *insert(Node *node, int key) {
    if (!node) {
        node = malloc(sizeof *node);
        *node = (Node){NULL, NULL, key, 1};
        return node;
    }
    if (key < node->key)
        node->left = insert(node->left, key);
    else if (key > node->key)
        node->right = insert(node->right, key);
    return rebalance(node);
}

int contains(const Node *node, int key) {
    if (!node)
        return 0;
    if (key == node->key)
        return 1;
    return contains(key < node->key ? node->left : node->right, key);
}

static long sum_and_free(Node *node, int depth) {
    if (!node)
        return 0;
    long sum = sum_and_free(node->left, depth + 1) + (long)node->key * depth;
    sum += sum_and_free(node->right, depth + 1);
    free(node);
    return sum;
}

int main(void) {
    Node *root = NULL;
    for (int i = 1; i <= 70; i++)
        root = insert(root, i * i * 7 % 211);
    int found = 0;
    for (int key = 0; key < 211; key += 3)
        found += contains(root, key);
    printf("height %d, %d rotations, %d found\n", height(root), rotations, found);
    printf("%ld\n", sum_and_free(root, 1));
    return 0;
}
