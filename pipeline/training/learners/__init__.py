"""The linear learners other than the plain SVM."""
