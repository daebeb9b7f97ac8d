"""The linear learners other than the plain SVM, and what the pool adds to it."""
