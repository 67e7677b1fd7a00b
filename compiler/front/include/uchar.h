typedef unsigned long size_t;
typedef unsigned short char16_t;
typedef unsigned char32_t;
