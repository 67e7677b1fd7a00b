typedef unsigned long size_t;
typedef long ssize_t;
typedef long off_t;
