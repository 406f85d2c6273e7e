"""Results as Plotly figures. Nothing here needs Streamlit: `Plot.figure` works in a notebook."""
