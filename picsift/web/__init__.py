"""The browser app and its JSON API: Streamlit pages and own routes on one port."""
