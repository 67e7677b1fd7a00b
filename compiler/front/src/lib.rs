//! The C front end of phasefuzz: preprocessor, parser, printer and type checker.
