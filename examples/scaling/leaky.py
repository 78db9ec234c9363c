"""Scales and chooses features on all rows, then splits. The labels are coin tosses, yet the model seems to work."""

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

random = np.random.default_rng(0)
X, y = random.normal(size=(200, 5000)), random.integers(2, size=200)

X = StandardScaler().fit_transform(X)
X = SelectKBest(k=50).fit_transform(X, y)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = LogisticRegression().fit(X_train, y_train)
print(f"Test accuracy: {model.score(X_test, y_test):.0%}")
