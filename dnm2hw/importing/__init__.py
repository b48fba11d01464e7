"""Turning the trees of XGBoost, LightGBM and scikit-learn into a model. treelite reads them all."""
