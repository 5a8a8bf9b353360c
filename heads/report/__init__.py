"""Presentation of results: terminal tables and sentences, JSON documents and HTML reports."""
