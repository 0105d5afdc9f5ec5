//! Agent drivers and the scripted model server.
